import { Worker } from 'node:worker_threads'
import { InputError, messageOf } from '../../engine/schema/errors.ts'
import type { Call, Result, Services } from './messages.ts'

type ArgumentsOf<Function> = Function extends (...args: infer Arguments) => unknown ? Arguments : never
type ValueOf<Function> = Function extends (...args: never[]) => infer Value ? Awaited<Value> : never

/** A service in a worker thread. If the thread dies, its calls fail and the next call starts another. */
export class WorkerClient<Service extends keyof Services> {
  private thread?: { worker: Worker; waiting: Map<number, (result: Result) => void> }
  private calls = 0

  constructor(private readonly service: Service) {}

  /** Loads the service now, so that the first call need not wait for it. */
  start(): void {
    this.running()
  }

  async call<Name extends keyof Services[Service] & string>(
    name: Name,
    ...args: ArgumentsOf<Services[Service][Name]>
  ): Promise<ValueOf<Services[Service][Name]>> {
    const { worker, waiting } = this.running()
    const id = this.calls++
    const result = await new Promise<Result>((resolve) => {
      waiting.set(id, resolve)
      worker.postMessage({ id, name, args } satisfies Call)
    })
    waiting.delete(id)
    // The worker has already logged the stack of any fault that is not the user's to mend.
    if (!result.ok) throw new InputError(result.message)
    return result.value as ValueOf<Services[Service][Name]>
  }

  /** Ends the thread, and with it frees all that the service held. */
  async close(): Promise<void> {
    const worker = this.thread?.worker
    this.thread = undefined
    await worker?.terminate()
  }

  private running(): NonNullable<typeof this.thread> {
    if (this.thread) return this.thread
    const worker = new Worker(new URL('./entry.js', import.meta.url), { workerData: this.service })
    const waiting = new Map<number, (result: Result) => void>()
    let message = 'A worker thread ended before it had answered.'
    worker.on('message', (result: Result) => waiting.get(result.id)?.(result))
    worker.on('error', (error) => (message = `A worker thread failed: ${messageOf(error)}`))
    worker.on('exit', () => {
      if (this.thread?.worker === worker) this.thread = undefined
      for (const [id, settle] of waiting) settle({ id, ok: false, message })
    })
    return (this.thread = { worker, waiting })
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
