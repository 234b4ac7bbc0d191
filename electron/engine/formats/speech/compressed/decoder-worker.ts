// The decoder thread: packets in, samples out.
import { workerData } from 'node:worker_threads'
import { messageOf } from '../../../schema/errors.ts'
import type { Call, Codec, Reply, ThreadData } from './decoder-calls.ts'

interface Decoded {
  readonly channelData: Float32Array[]
  readonly errors: readonly { message: string }[]
}
type Decoder = (packets: Uint8Array[]) => Decoded | Promise<Decoded>

// The decoders print an error and go on, mpg123's for ever. Throwing ends that.
console.error = (message: unknown): never => {
  throw new Error(String(message))
}

async function decoderOf(codec: Codec): Promise<Decoder> {
  switch (codec.name) {
    case 'MP3': {
      const decoder = new (await import('mpg123-decoder')).MPEGDecoder({ enableGapless: false })
      await decoder.ready
      return (packets) => decoder.decodeFrames(packets)
    }
    case 'Opus': {
      const decoder = new (await import('opus-decoder')).OpusDecoder(codec.settings)
      await decoder.ready
      return (packets) => decoder.decodeFrames(packets)
    }
    case 'Vorbis': {
      const decoder = new (await import('@wasm-audio-decoders/ogg-vorbis')).OggVorbisDecoder()
      await decoder.ready
      // It takes packets only as pages, and looks at these fields alone.
      const decode = (data: Uint8Array, packets: Uint8Array[]): Promise<Decoded> => {
        const codecFrames = packets.map((packet) => ({ data: packet, header: { vorbisSetup: codec.setup } }))
        return decoder.decodeOggPages([{ data, codecFrames }] as Parameters<typeof decoder.decodeOggPages>[0])
      }
      await decode(codec.identification, [])
      return (packets) => decode(new Uint8Array(), packets)
    }
  }
}

let decode: Decoder

async function replyTo({ start, packets }: Call): Promise<Reply> {
  try {
    if (start) decode = await decoderOf(start)
    const { channelData, errors } = await decode([...packets])
    return errors.length > 0 ? { failure: errors[0].message } : { planes: channelData }
  } catch (error) {
    return { failure: messageOf(error) }
  }
}

const { port, answered } = workerData as ThreadData
port.on('message', (call: Call) => {
  void replyTo(call).then((reply) => {
    port.postMessage(reply, 'planes' in reply ? reply.planes.map(({ buffer }) => buffer as ArrayBuffer) : [])
    Atomics.store(answered, 0, 1)
    Atomics.notify(answered, 0)
  })
})
