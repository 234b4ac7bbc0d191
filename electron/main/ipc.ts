import { ipcMain } from 'electron'
import { z } from 'zod'
import { isUserError, messageOf } from '../engine/schema/errors.ts'
import { ipcChannels, type Reply } from '../protocol/bridge.ts'
import { type Channel, type Payload, requestSchemas, type Responses } from '../protocol/requests.ts'
import { pageUrl } from './page.ts'

export type Handlers = {
  readonly [Name in Channel]: (payload: Payload<Name>) => Responses[Name] | Promise<Responses[Name]>
}

/** The handlers of the channels whose names begin with one of `Prefix`. */
export type HandlersOf<Prefix extends string> = Pick<Handlers, Extract<Channel, `${Prefix}/${string}`>>

function isChannel(name: unknown): name is Channel {
  return typeof name === 'string' && Object.hasOwn(requestSchemas, name)
}

async function answer<Name extends Channel>(
  handlers: Handlers,
  channel: Name,
  payload: unknown,
): Promise<Reply<Responses[Name]>> {
  const parsed = requestSchemas[channel].safeParse(payload)
  if (!parsed.success)
    return { ok: false, message: `The request ${channel} is not valid:\n${z.prettifyError(parsed.error)}` }
  try {
    return { ok: true, value: await handlers[channel](parsed.data as Payload<Name>) }
  } catch (error) {
    if (!isUserError(error)) console.error(error)
    return { ok: false, message: messageOf(error) }
  }
}

export function answerRequests(handlers: Handlers): void {
  ipcMain.handle(ipcChannels.request, ({ sender, senderFrame }, channel: unknown, payload: unknown) => {
    if (senderFrame !== sender.mainFrame || senderFrame.url !== pageUrl)
      return { ok: false, message: 'Only the app’s own page may make requests.' }
    return isChannel(channel)
      ? answer(handlers, channel, payload)
      : { ok: false, message: 'There is no such request.' }
  })
}
