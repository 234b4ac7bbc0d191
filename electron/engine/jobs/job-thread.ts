// Runs a job in a worker thread, so that the caller's thread stays free for a window or for signals.
import path from 'node:path'
import { Worker } from 'node:worker_threads'
import { installedFile } from '../formats/io/installation.ts'
import { errorOf, type Failure } from '../runs/failure.ts'
import { keepLockFresh, releaseLockOfDeadThread } from '../runs/lock.ts'
import { writeFailure, writeStatus } from '../runs/status-file.ts'
import { type RunSummary, summarizeRun } from '../runs/summary.ts'
import { InputError, threadDeath } from '../schema/errors.ts'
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

/** Work between stages looks for a stop often, but a library call or a user's module may not. */
const stopping = { pollMs: 250, patienceMs: 6000, exitMs: 1500 }

/** Calls `end` once a job that has nothing to save has ignored a stop for too long. Returns the way to call that off. */
function watchForIgnoredStop(control: JobControl, end: () => void): () => void {
  let heededAt = performance.now()
  const timer = setInterval(() => {
    if (!control.isStopped || control.isTraining) heededAt = performance.now()
    if (performance.now() - heededAt < stopping.patienceMs) return
    clearInterval(timer)
    end()
  }, stopping.pollMs)
  return () => clearInterval(timer)
}

/** For a job whose thread was ended on a stop. `last` is the status that it last reported. */
function closeAsStopped(folder: string, last: RunStatus | undefined): RunSummary {
  releaseLockOfDeadThread(folder, () => {
    if (last) writeStatus(folder, { ...last, state: 'stopped', activity: 'Stopped', secondsLeft: undefined })
  })
  if (!last) throw new InputError('The job was stopped before it had begun.')
  return summarizeRun(path.resolve(folder))
}

/** Like `runJob`. It settles once the thread has ended, or within 10 s of a stop between stages. With `mpi`, the process trains as one rank of `mpirun`'s. */
export function runJobInThread(
  request: JobRequest,
  { control = new JobControl(), onStatus, mpi = false }: JobOptions & { readonly mpi?: boolean } = {},
): Promise<RunSummary> {
  const workerData: JobThreadData = { request, control: control.buffer, mpi }
  const worker = new Worker(installedFile('dist/bundle/job-worker.js'), { workerData })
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
    const endOutright = (): void => {
      let isSettled = false
      settle = () => {
        if (!isSettled) resolve(Promise.resolve().then(() => closeAsStopped(request.folder, latest)))
        isSettled = true
      }
      void worker.terminate()
      // A thread that is inside a native call ends only when that returns, but runs no more of our code.
      setTimeout(settle, stopping.exitMs).unref()
    }
    // A rank that left alone would take the others down.
    if (!mpi) worker.on('exit', watchForIgnoredStop(control, endOutright))
    worker.on('error', (error) => (crash = error))
    worker.on('exit', () => settle())
  })
}
