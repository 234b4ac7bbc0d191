import { setTimeout as sleep } from 'node:timers/promises'
import { runJobInThread } from '../engine/jobs/job-thread.ts'
import { listCheckpoints, isRunFolder, readJob } from '../engine/runs/run-folder.ts'
import { InputError, isUserError, messageOf } from '../engine/schema/errors.ts'
import type { Job } from '../engine/schema/job.ts'
import type { RunStatus } from '../engine/schema/run.ts'
import { JobControl } from '../engine/training/control.ts'
import type { ModuleTrust } from './module-trust.ts'

interface HostedJob {
  readonly control: JobControl
  /** Never rejects. */
  readonly ended: Promise<void>
  readonly status: () => RunStatus | undefined
}

const checkpointPollMs = 50

/** The jobs that this app is running, each in a thread of its own, by run folder. */
export class JobHost {
  private readonly jobs = new Map<string, HostedJob>()
  private readonly failures = new Map<string, string>()

  constructor(private readonly trust: ModuleTrust) {}

  get isBusy(): boolean {
    return this.jobs.size > 0
  }

  has(folder: string): boolean {
    return this.jobs.has(folder)
  }

  /** Why the last job there failed. A full disk or a dead thread cannot write that into the run. */
  failureOf(folder: string): string | undefined {
    return this.failures.get(folder)
  }

  /** Resolves as soon as the new run can be opened. */
  async start(folder: string, job: Job): Promise<void> {
    await this.launch(folder, await this.trust.ask(job), job)
  }

  pause(folder: string): void {
    this.jobs.get(folder)?.control.pause()
  }

  stop(folder: string): void {
    this.jobs.get(folder)?.control.stop()
  }

  /** Goes on with a paused job, or with a run that has stopped, failed or lost its writer. */
  async resume(folder: string): Promise<void> {
    const hosted = this.jobs.get(folder)
    if (hosted?.status()?.state === 'paused' && !hosted.control.isStopped) return hosted.control.resume()
    if (hosted?.control.isStopped || hosted?.status()?.state === 'failed') await hosted.ended
    const trustModule = await this.trust.ask(readJob(folder))
    if (!this.has(folder)) await this.launch(folder, trustModule)
  }

  /** Returns the step of a checkpoint of the live weights. */
  async checkpoint(folder: string): Promise<number> {
    const hosted = this.jobs.get(folder)
    const wanted = hosted?.status()?.step ?? 0
    const newest = (): number => listCheckpoints(folder).at(-1)?.step ?? -1
    if (newest() < wanted) hosted?.control.requestCheckpoint()
    while (newest() < wanted && this.has(folder) && hosted?.status()?.state === 'running')
      await sleep(checkpointPollMs)
    if (newest() < 0) throw new InputError('Training has not begun, so there are no weights yet.')
    return newest()
  }

  async stopAll(): Promise<void> {
    for (const folder of this.jobs.keys()) this.stop(folder)
    await Promise.all([...this.jobs.values()].map(({ ended }) => ended))
  }

  /** Resolves at the job's first status. Without `job`, the run in the folder is resumed. */
  private launch(folder: string, trustModule: string | undefined, job?: Job): Promise<void> {
    this.failures.delete(folder)
    return new Promise((started, failed) => {
      const control = new JobControl()
      let latest: RunStatus | undefined
      const onStatus = (status: RunStatus): void => {
        latest = status
        if (isRunFolder(folder)) started()
      }
      const ended = runJobInThread({ job, folder, resume: !job, trustModule }, { control, onStatus })
        .then(() => started())
        .catch((error: Error) => {
          if (!isUserError(error)) console.error(error)
          if (latest) this.failures.set(folder, messageOf(error))
          failed(error)
        })
        .finally(() => this.jobs.delete(folder))
      this.jobs.set(folder, { control, ended, status: () => latest })
    })
  }
}
