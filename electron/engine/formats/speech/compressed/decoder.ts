// The WebAssembly decoders start asynchronously, and readers are synchronous. So the decoders live in a thread of
// their own, started at first use, and the caller sleeps while they work.
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads'
import { InputError } from '../../../schema/errors.ts'
import type { ByteSource } from '../../io/bytes.ts'
import { installedFile } from '../../io/installation.ts'
import { damaged } from '../recording.ts'
import type { Call, Codec, Reply, ThreadData } from './decoder-calls.ts'

/** One call decodes some seconds of sound, which takes milliseconds. */
const patienceMs = 120_000

let thread: (ThreadData & { worker: Worker }) | undefined

function startThread(): NonNullable<typeof thread> {
  const { port1, port2 } = new MessageChannel()
  const answered = new Int32Array(new SharedArrayBuffer(4))
  const worker = new Worker(installedFile('dist/bundle/decoder-worker.js'), {
    workerData: { port: port2, answered } satisfies ThreadData,
    transferList: [port2],
    // The host's flags, such as --input-type, may be ones that a worker refuses.
    execArgv: [],
  })
  worker.unref()
  return { worker, port: port1, answered }
}

function ask(call: Call): Reply | undefined {
  const { worker, port, answered } = (thread ??= startThread())
  Atomics.store(answered, 0, 0)
  port.postMessage(call)
  // A notice may be left over from the call before, so only the flag counts.
  while (Atomics.load(answered, 0) === 0 && Atomics.wait(answered, 0, 0, patienceMs) !== 'timed-out');
  const reply = receiveMessageOnPort(port)?.message as Reply | undefined
  if (reply) return reply
  void worker.terminate()
  return (thread = undefined)
}

/** Gives a plane a channel, with 1 for full scale. `offset` is where the packets lie, for a message. */
export type Decode = (packets: readonly Uint8Array[], offset: number) => Float32Array[]

/** A decoder with no memory of any other sound. It serves until the next is made. */
export function freshDecoder(source: ByteSource, codec: Codec): Decode {
  let start: Codec | undefined = codec
  return (packets, offset) => {
    const reply = ask({ start, packets })
    start = undefined
    if (!reply)
      throw new InputError(`the ${codec.name} decoder gave no answer. Convert it with ffmpeg.`, source)
    if ('failure' in reply) throw Object.assign(damaged(source, codec.name, offset), { cause: reply.failure })
    return reply.planes
  }
}
