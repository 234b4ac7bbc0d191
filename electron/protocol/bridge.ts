import type { Command } from './commands.ts'
import type { Channel, Payload, Responses } from './requests.ts'

/** The two IPC channels: requests from the window, and menu commands to it. */
export const ipcChannels = { request: 'latticework:request', command: 'latticework:command' } as const

/** A failure travels as a value, since Electron would put its own words in front of a thrown error's. */
export type Reply<Value> = { ok: true; value: Value } | { ok: false; message: string }

/** All that the preload script gives the page, as `window.latticework`. */
export interface Bridge {
  request<Name extends Channel>(channel: Name, payload: Payload<Name>): Promise<Reply<Responses[Name]>>
  /** Returns the way to stop listening. */
  onCommand(listener: (command: Command) => void): () => void
  pathOfFile(file: File): string
}
