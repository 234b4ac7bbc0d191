import { Worker } from 'node:worker_threads'
import { installedFile } from '../../formats/io/installation.ts'
import { InputError, threadDeath } from '../../schema/errors.ts'
import type { CorpusIndex } from '../../corpus/index/corpus-index.ts'
import type { Epoch, EpochRequest, Minibatch, MinibatchReader, ReaderOptions } from '../minibatch.ts'
import { unpackMinibatch } from './transit.ts'
import type { FromWorker, ToWorker, WorkerSetup } from './worker-messages.ts'

type EpochMessage = Extract<FromWorker, { turn: number }>

/** The consumer's end of the worker thread. Messages are handled in order, and only when a minibatch is asked for. */
export class ThreadedReader implements MinibatchReader {
  private readonly worker: Worker
  private readonly inbox: FromWorker[] = []
  private readonly sleepers: (() => void)[] = []
  private readonly unpins = new Map<number, () => void>()
  private failure: Error | undefined
  private turn = 0
  /** Minibatches taken that the worker has not been told of. */
  private untold = 0

  constructor(
    private readonly index: CorpusIndex,
    private readonly pin: ReaderOptions['pin'],
  ) {
    this.worker = new Worker(installedFile('dist/bundle/reader-worker.js'), {
      workerData: { index } satisfies WorkerSetup,
      // The host's flags, such as --input-type, may be ones that a worker refuses.
      execArgv: [],
      // Reading leaves few objects but many buffers. Frequent small collections free them before they force a full one.
      resourceLimits: { maxYoungGenerationSizeMb: 3 },
    })
    this.worker.on('message', (messages: FromWorker[]) => {
      this.inbox.push(...messages)
      this.wake()
    })
    this.worker.on('error', (error) => this.stop(threadDeath('reader’s', error)))
    this.worker.on('exit', () => this.stop(threadDeath('reader’s')))
    // It keeps the process alive only while someone waits on it.
    this.worker.unref()
  }

  async startEpoch(request: EpochRequest): Promise<Epoch> {
    const turn = ++this.turn
    this.send({ kind: 'start', turn, request })
    const started = await this.receive(turn)
    let isOver = false
    const next = async (): Promise<IteratorResult<Minibatch>> => {
      const message = isOver ? null : await this.receive(turn)
      if (message?.kind !== 'minibatch') {
        isOver = true
        return { done: true, value: undefined }
      }
      return { value: unpackMinibatch(message.minibatch, this.index) }
    }
    const nextOrEnd = (): Promise<IteratorResult<Minibatch>> =>
      next().catch((error: unknown) => {
        isOver = true
        throw error
      })
    return {
      frames: started?.kind === 'started' ? started.frames : 0,
      [Symbol.asyncIterator]: () => ({ next: nextOrEnd }),
    }
  }

  async close(): Promise<void> {
    this.stop(new Error('The reader has been closed.'))
    this.inbox.length = 0
    for (const unpin of this.unpins.values()) unpin()
    this.unpins.clear()
    await this.worker.terminate()
  }

  /** The next message of an epoch; null if a later one has been started. */
  private async receive(turn: number): Promise<EpochMessage | null> {
    while (turn === this.turn) {
      const message = this.inbox.shift()
      if (!message) {
        if (this.failure) throw this.failure
        this.worker.ref()
        await new Promise<void>((resolve) => this.sleepers.push(resolve))
        this.worker.unref()
      } else if (message.kind === 'allocated') {
        if (this.pin) this.unpins.set(message.id, this.pin(message.buffer))
      } else if (message.kind === 'retired') {
        this.unpins.get(message.id)?.()
        this.unpins.delete(message.id)
      } else {
        if (message.kind === 'minibatch') this.noteTaken()
        if (message.turn !== turn) continue
        if (message.kind !== 'failed') return message
        throw Object.assign(
          message.error.name === 'InputError' ? new InputError('') : new Error(),
          message.error,
        )
      }
    }
    return null
  }

  /** The worker is told of several at once, as each waking takes a core from compute and finds cold caches. */
  private noteTaken(): void {
    if (++this.untold < this.index.request.reader.readAhead / 2) return
    this.send({ kind: 'taken', count: this.untold })
    this.untold = 0
  }

  private send(message: ToWorker): void {
    this.worker.postMessage(message)
  }

  private wake(): void {
    for (const resolve of this.sleepers.splice(0)) resolve()
  }

  private stop(reason: Error): void {
    this.failure ??= reason
    this.wake()
  }
}
