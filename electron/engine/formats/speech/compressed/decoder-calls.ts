// What passes between a reader and its decoder thread.
import type { MessagePort } from 'node:worker_threads'
import type { OpusDecoderSampleRate } from 'opus-decoder'

export interface OpusSettings {
  readonly sampleRate: OpusDecoderSampleRate
  readonly channels: number
  readonly streamCount?: number
  readonly coupledStreamCount?: number
  readonly channelMappingTable?: number[]
}

export type Codec =
  | { readonly name: 'MP3' }
  | { readonly name: 'Opus'; readonly settings: OpusSettings }
  | { readonly name: 'Vorbis'; readonly identification: Uint8Array; readonly setup: Uint8Array }

export interface Call {
  /** Begins a new stream. */
  readonly start?: Codec
  readonly packets: readonly Uint8Array[]
}

export type Reply = { readonly planes: Float32Array[] } | { readonly failure: string }

export interface ThreadData {
  readonly port: MessagePort
  /** Set to 1 once the reply is on the port. */
  readonly answered: Int32Array
}
