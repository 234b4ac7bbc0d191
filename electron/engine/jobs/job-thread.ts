// Runs a job in a worker thread, so that the caller's thread stays free for a window or for signals.
import { Worker } from 'node:worker_threads'
import { installedFile } from '../backend/installation.ts'
import { releaseLockOfDeadThread } from '../runs/lock.ts'
import type { RunSummary } from '../runs/summary.ts'
import { InputError } from '../schema/errors.ts'
import type { RunStatus } from '../schema/run.ts'
import { JobControl } from '../training/control.ts'
import type { JobOptions, JobRequest } from './run-job.ts'

export interface JobThreadData {
  readonly request: JobRequest
  readonly control: SharedArrayBuffer
  readonly mpi: boolean
}

export type JobThreadMessage =
  | { readonly kind: 'status'; readonly status: RunStatus }
  | { readonly kind: 'done'; readonly summary: RunSummary }
  /** `stack` is absent when the message is all that the user needs. */
  | { readonly kind: 'failed'; readonly message: string; readonly stack?: string }

/** Like `runJob`. It settles once the thread has ended. With `mpi`, the process trains as one rank of `mpirun`'s. */
export function runJobInThread(
  request: JobRequest,
  { control = new JobControl(), onStatus, mpi = false }: JobOptions & { readonly mpi?: boolean } = {},
): Promise<RunSummary> {
  const workerData: JobThreadData = { request, control: control.buffer, mpi }
  const worker = new Worker(installedFile('dist/electron/engine/jobs/job-worker.js'), { workerData })
  return new Promise((resolve, reject) => {
    let ownsRun = false
    let settle = (): void => {
      if (ownsRun) releaseLockOfDeadThread(request.folder)
      reject(crash ?? new Error('The training thread ended without a word.'))
    }
    let crash: Error | undefined
    worker.on('message', (message: JobThreadMessage) => {
      if (message.kind === 'status') {
        ownsRun = true
        onStatus?.(message.status)
      } else if (message.kind === 'done') {
        settle = () => resolve(message.summary)
      } else {
        const { stack } = message
        settle = () =>
          reject(
            stack ? Object.assign(new Error(message.message), { stack }) : new InputError(message.message),
          )
      }
    })
    worker.on('error', (error) => (crash = error))
    worker.on('exit', () => settle())
  })
}
