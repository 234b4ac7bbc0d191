import { setImmediate } from 'node:timers/promises'
import type { Corpus } from '../corpus/corpus.ts'
import type { Epoch, EpochRequest, Minibatch, MinibatchReader, ReaderOptions } from './minibatch.ts'
import { MinibatchSource } from './minibatch-source.ts'
import { heapMemory, pinnedMemory } from './packers/buffers.ts'
import { ThreadedReader } from './thread/threaded-reader.ts'
import { minibatchesHeld } from './thread/worker-messages.ts'

/** Reads a corpus as minibatches. Both forms give the very same ones. */
export function openReader(corpus: Corpus, { worker = true, pin }: ReaderOptions = {}): MinibatchReader {
  if (worker) return new ThreadedReader(corpus.index, pin)
  const memory = pin ? pinnedMemory(pin) : heapMemory
  return new InThreadReader(new MinibatchSource(corpus.index, corpus.loader, memory, minibatchesHeld))
}

class InThreadReader implements MinibatchReader {
  private turn = 0

  constructor(private readonly source: MinibatchSource) {}

  async startEpoch(request: EpochRequest): Promise<Epoch> {
    const turn = ++this.turn
    await setImmediate()
    const frames = this.source.startEpoch(request)
    return { frames, [Symbol.asyncIterator]: () => this.minibatches(turn) }
  }

  close(): Promise<void> {
    this.turn++
    this.source.dispose()
    return Promise.resolve()
  }

  /** Lets the event loop turn before each, so that a long epoch does not shut out signals and messages. */
  private async *minibatches(turn: number): AsyncGenerator<Minibatch> {
    for (;;) {
      await setImmediate()
      const minibatch = turn === this.turn && this.source.read()
      if (!minibatch) return
      yield minibatch
    }
  }
}
