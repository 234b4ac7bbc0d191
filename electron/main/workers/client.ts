import { Worker } from 'node:worker_threads'
import { installedFile } from '../../engine/formats/io/installation.ts'
import { type BirpcReturn, createBirpc } from 'birpc'
import { InputError, messageOf } from '../../engine/schema/errors.ts'
import type { Services } from './entry.ts'

type Calls<Service extends keyof Services> = BirpcReturn<Services[Service], object, false>

/** A service in a worker thread. If the thread dies, its calls fail and the next call starts another. */
export class WorkerClient<Service extends keyof Services> {
  private thread?: { worker: Worker; calls: Calls<Service> }

  constructor(private readonly service: Service) {}

  /** Loads the service now, so that the first call need not wait for it. */
  start(): void {
    this.running()
  }

  readonly call: Calls<Service>['$call'] = (name, ...args) =>
    this.running()
      .$call(name, ...args)
      .catch((error: unknown) => {
        // The worker has already logged the stack of any fault that is not the user's to mend.
        throw new InputError(messageOf(error))
      })

  /** Ends the thread, and with it frees all that the service held. */
  async close(): Promise<void> {
    const worker = this.thread?.worker
    this.thread = undefined
    await worker?.terminate()
  }

  private running(): Calls<Service> {
    if (this.thread) return this.thread.calls
    const worker = new Worker(installedFile('dist/bundle/main/worker.js'), { workerData: this.service })
    const calls: Calls<Service> = createBirpc(
      {},
      {
        post: (message) => worker.postMessage(message),
        on: (listener) => worker.on('message', listener),
        proxify: false,
        timeout: -1,
      },
    )
    worker.on('error', (error) => calls.$close(new Error(`A worker thread failed: ${messageOf(error)}`)))
    worker.on('exit', () => {
      if (this.thread?.worker === worker) this.thread = undefined
      calls.$close(new Error('A worker thread ended before it had answered.'))
    })
    this.thread = { worker, calls }
    return calls
  }
}

/** Does one piece of work in a thread of its own. */
export async function inOwnThread<Service extends keyof Services, Value>(
  service: Service,
  work: (worker: WorkerClient<Service>) => Promise<Value>,
): Promise<Value> {
  const worker = new WorkerClient(service)
  try {
    return await work(worker)
  } finally {
    await worker.close()
  }
}
