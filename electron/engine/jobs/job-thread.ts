// Runs a job in a worker thread, so that the caller's thread stays free for a window or for signals.
import { Worker } from 'node:worker_threads'
import { installedFile } from '../backend/installation.ts'
import { errorOf, type Failure } from '../runs/failure.ts'
import { keepLockFresh, releaseLockOfDeadThread } from '../runs/lock.ts'
import { writeFailure } from '../runs/status-file.ts'
import type { RunSummary } from '../runs/summary.ts'
import { threadDeath } from '../schema/errors.ts'
import type { RunStatus } from '../schema/run/run.ts'
import { JobControl } from '../runs/session/control.ts'
import type { JobOptions, JobRequest } from './run-job.ts'

export interface JobThreadData {
  readonly request: JobRequest
  readonly control: SharedArrayBuffer
  readonly mpi: boolean
}

export type JobThreadMessage =
  | { readonly kind: 'status'; readonly status: RunStatus }
  | { readonly kind: 'done'; readonly summary: RunSummary }
  | { readonly kind: 'failed'; readonly failure: Failure }

/** Like `runJob`. It settles once the thread has ended. With `mpi`, the process trains as one rank of `mpirun`'s. */
export function runJobInThread(
  request: JobRequest,
  { control = new JobControl(), onStatus, mpi = false }: JobOptions & { readonly mpi?: boolean } = {},
): Promise<RunSummary> {
  const workerData: JobThreadData = { request, control: control.buffer, mpi }
  const worker = new Worker(installedFile('dist/electron/engine/jobs/job-worker.js'), { workerData })
  worker.on('exit', keepLockFresh(request.folder))
  return new Promise((resolve, reject) => {
    let latest: RunStatus | undefined
    let crash: Error | undefined
    let settle = (): void => {
      const [error, last] = [threadDeath('training', crash), latest]
      if (last)
        releaseLockOfDeadThread(request.folder, () => writeFailure(request.folder, last, error.message))
      reject(error)
    }
    worker.on('message', (message: JobThreadMessage) => {
      if (message.kind === 'status') onStatus?.((latest = message.status))
      else if (message.kind === 'done') settle = () => resolve(message.summary)
      else settle = () => reject(errorOf(message.failure))
    })
    worker.on('error', (error) => (crash = error))
    worker.on('exit', () => settle())
  })
}
