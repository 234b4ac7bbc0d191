// Where a job runs. After a sticky error, CUDA refuses all work until the process ends, so a job on the GPU gets its own.
import { fork } from 'node:child_process'
import { loadAddon } from '../../engine/backend/addon.ts'
import { installedFile } from '../../engine/formats/io/installation.ts'
import { type JobThreadMessage, runJobInThread } from '../../engine/jobs/job-thread.ts'
import type { JobRequest } from '../../engine/jobs/run-job.ts'
import { errorOf } from '../../engine/runs/failure.ts'
import { JobControl } from '../../engine/runs/session/control.ts'
import { InputError } from '../../engine/schema/errors.ts'
import type { Job } from '../../engine/schema/job/job.ts'
import type { RunStatus } from '../../engine/schema/run/run.ts'

export type JobCommand = 'pause' | 'resume' | 'stop' | 'requestCheckpoint'

export interface RunningJob {
  readonly tell: (command: JobCommand) => void
  /** Settles once the job's thread or process has ended. */
  readonly done: Promise<unknown>
}

export type JobRunner = (request: JobRequest, onStatus: (status: RunStatus) => void) => RunningJob

export const inThread: JobRunner = (request, onStatus) => {
  const control = new JobControl()
  return { tell: (command) => control[command](), done: runJobInThread(request, { control, onStatus }) }
}

export const inProcess: JobRunner = (request, onStatus) => {
  const child = fork(installedFile('dist/bundle/main/job-process.js'), { execArgv: [] })
  // A message to a process that has ended is lost, and its exit says why.
  const send = (message: JobRequest | JobCommand): void => void child.send(message, () => undefined)
  const done = new Promise<void>((resolve, reject) => {
    let last: JobThreadMessage | undefined
    child.on('message', (message: JobThreadMessage) => {
      if (message.kind === 'status') onStatus(message.status)
      else last = message
    })
    child.on('error', reject)
    child.on('close', (code, signal) => {
      if (last?.kind === 'done') resolve()
      else if (last?.kind === 'failed') reject(errorOf(last.failure))
      else
        reject(
          new InputError(
            `The training process ended unexpectedly (${signal ?? `status ${code}`}). A run can be resumed from its last checkpoint.`,
          ),
        )
    })
  })
  send(request)
  return { tell: send, done }
}

export function runnerFor({ device }: Job): JobRunner {
  return device === 'cuda' || (device === 'auto' && loadAddon().findGpu().found) ? inProcess : inThread
}
