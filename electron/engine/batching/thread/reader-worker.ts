// The worker thread that reads ahead of compute.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads'
import { MinibatchSource } from '../minibatch-source.ts'
import type { MemoryProvider } from '../packers/buffers.ts'
import { type MinibatchMode, packMinibatch } from './transit.ts'
import { UtteranceLoader } from '../../corpus/utterance-loader.ts'
import { type FromWorker, minibatchesHeld, type ToWorker, type WorkerSetup } from './worker-messages.ts'

const port = parentPort as MessagePort

/** Messages go out several at a time, since waking the consumer costs more than packing a small minibatch. */
const mostHeldMs = 2
let outbox: FromWorker[] = []
let heldSince = 0

function flush(): void {
  if (outbox.length > 0) port.postMessage(outbox)
  outbox = []
}

function send(message: FromWorker): void {
  if (outbox.push(message) === 1) heldSince = performance.now()
}

const bufferIds = new WeakMap<SharedArrayBuffer, number>()
let buffersMade = 0
const announcedMemory: MemoryProvider = {
  allocate(bytes) {
    const buffer = new SharedArrayBuffer(bytes)
    bufferIds.set(buffer, ++buffersMade)
    send({ kind: 'allocated', id: buffersMade, buffer })
    return buffer
  },
  free: (buffer) => send({ kind: 'retired', id: bufferIds.get(buffer) as number }),
}

const { index } = workerData as WorkerSetup
const { readAhead } = index.request.reader
const source = new MinibatchSource(
  index,
  new UtteranceLoader(index),
  announcedMemory,
  readAhead + minibatchesHeld,
)

let epoch: { readonly turn: number; readonly mode: MinibatchMode } | null = null
let credit = readAhead
let isScheduled = false

function fail(turn: number, thrown: unknown): void {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown))
  epoch = null
  send({
    kind: 'failed',
    turn,
    error: { ...error, name: error.name, message: error.message, stack: error.stack },
  })
  flush()
}

/** A chunk that cannot be read now is tried again when it is needed, and fails the epoch only then. */
function prefetch(): boolean {
  try {
    return source.prefetch()
  } catch {
    return false
  }
}

function work(): void {
  isScheduled = false
  if (credit === 0 || !epoch) {
    if (prefetch()) schedule()
    return
  }
  const { turn, mode } = epoch
  try {
    for (; credit > 0; credit--) {
      const began = performance.now()
      const minibatch = source.read()
      if (!minibatch) {
        epoch = null
        send({ kind: 'ended', turn })
        break
      }
      send({
        kind: 'minibatch',
        turn,
        minibatch: packMinibatch(minibatch, mode),
      })
      const now = performance.now()
      // The next minibatch will take about as long as this one did.
      if (outbox.length >= readAhead / 2 || now - heldSince + (now - began) > mostHeldMs) flush()
    }
    flush()
    schedule()
  } catch (error) {
    fail(turn, error)
  }
}

function schedule(): void {
  if (!isScheduled) setImmediate(work)
  isScheduled = true
}

port.on('message', (message: ToWorker) => {
  if (message.kind === 'taken') credit += message.count
  else {
    const { turn, request } = message
    try {
      send({ kind: 'started', turn, frames: source.startEpoch(request) })
      flush()
      epoch = { turn, mode: request.minibatch.mode }
    } catch (error) {
      return fail(turn, error)
    }
  }
  schedule()
})
