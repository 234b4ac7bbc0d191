import { setTimeout as sleep } from 'node:timers/promises'
import { explained } from '../../engine/runs/failure.ts'
import { listCheckpoints, readJob } from '../../engine/runs/run-folder.ts'
import { RunWriter } from '../../engine/runs/run-writer.ts'
import { InputError, isUserError, messageOf } from '../../engine/schema/errors.ts'
import type { Job } from '../../engine/schema/job/job.ts'
import type { RunStatus } from '../../engine/schema/run/run.ts'
import type { ShownStatus } from '../../protocol/requests.ts'
import type { ModuleTrust } from '../module-trust.ts'
import { type JobRunner, type RunningJob, runnerFor } from './job-runners.ts'

interface HostedJob {
  readonly tell: RunningJob['tell']
  isStopping?: boolean
  /** Never rejects. */
  readonly ended: Promise<void>
  readonly status: () => RunStatus | undefined
  readonly wasQueued: boolean
}

/** How a job will run once its turn has come. */
interface Plan {
  readonly runner: JobRunner
  /** The module that the user has trusted. */
  readonly trustModule?: string
}

interface Launch extends Plan {
  /** Without one, the run in the folder is resumed. */
  readonly job?: Job
  readonly wasQueued?: boolean
}

const checkpointPollMs = 50

/** A queued run is a stopped one on disk, so that cancelling or quitting loses nothing. */
function createUnbegunRun(folder: string, job: Job): void {
  let writer: RunWriter | undefined
  try {
    writer = RunWriter.create(folder, job, 'training')
    writer.close({ state: 'stopped', activity: 'Stopped' })
  } catch (thrown) {
    const error = explained(thrown, folder)
    writer?.fail(messageOf(error))
    throw error
  }
}

/** This app's jobs, by run folder. They take turns, since each would use every core. */
export class JobHost {
  private readonly jobs = new Map<string, HostedJob>()
  /** First come, first served. */
  private readonly queue = new Map<string, Plan>()
  /** A full disk may keep a job from writing why it failed. `session` tells whether anyone has written the run since. */
  private readonly failures = new Map<string, { error: string; session?: string }>()

  constructor(
    private readonly trust: Pick<ModuleTrust, 'ask'>,
    private readonly runnerOf = runnerFor,
  ) {}

  get isBusy(): boolean {
    return this.jobs.size > 0
  }

  get queued(): number {
    return this.queue.size
  }

  has(folder: string): boolean {
    return this.jobs.has(folder) || this.queue.has(folder)
  }

  /** A run's stored status, with what only this app knows. */
  shown(folder: string, status: RunStatus): ShownStatus {
    if (status.state === 'running' || status.state === 'paused' || status.state === 'finished') return status
    const waiting = [...this.queue.keys()].indexOf(folder)
    const hosted = this.jobs.get(folder)
    // It stays queued until its thread has opened the run.
    if (waiting >= 0 || (hosted?.wasQueued && hosted.status()?.session !== status.session)) {
      const jobsAhead = waiting < 0 ? 0 : this.jobs.size + waiting
      return { ...status, state: 'queued', error: undefined, jobsAhead }
    }
    const failure = this.failures.get(folder)
    const isLatest = failure && (failure.session ?? status.session) === status.session
    return isLatest ? { ...status, state: 'failed', error: failure.error } : status
  }

  /** Resolves as soon as the new run can be opened. */
  async start(folder: string, job: Job): Promise<void> {
    const plan = await this.planFor(job)
    if (!this.isBusy) return this.launch(folder, { ...plan, job })
    createUnbegunRun(folder, job)
    this.queue.set(folder, plan)
  }

  /** A paused job keeps its turn, as it keeps its memory. */
  pause(folder: string): void {
    this.jobs.get(folder)?.tell('pause')
  }

  /** Stops a job at a checkpoint, or takes it out of the queue. */
  stop(folder: string): void {
    this.queue.delete(folder)
    const hosted = this.jobs.get(folder)
    if (!hosted) return
    hosted.isStopping = true
    hosted.tell('stop')
  }

  /** Goes on with a paused job or, in its turn, with a run that has stopped, failed or lost its writer. */
  async resume(folder: string): Promise<void> {
    const hosted = this.jobs.get(folder)
    if (hosted?.status()?.state === 'paused' && !hosted.isStopping) return hosted.tell('resume')
    if (hosted?.isStopping || hosted?.status()?.state === 'failed') await hosted.ended
    const plan = await this.planFor(readJob(folder))
    if (this.has(folder)) return
    if (this.isBusy) this.queue.set(folder, plan)
    else await this.launch(folder, plan)
  }

  /** Starts a queued job now, beside any that are running. */
  startNow(folder: string): void {
    const plan = this.queue.get(folder)
    if (!plan) return
    this.queue.delete(folder)
    this.launch(folder, { ...plan, wasQueued: true }).catch((error: unknown) => {
      // Nobody is waiting to hear why it could not begin.
      if (!this.failures.has(folder)) this.failures.set(folder, { error: messageOf(error) })
    })
  }

  /** Returns the step of a checkpoint of the live weights. */
  async checkpoint(folder: string): Promise<number> {
    const hosted = this.jobs.get(folder)
    const wanted = hosted?.status()?.step ?? 0
    const newest = (): number => listCheckpoints(folder).at(-1)?.step ?? -1
    if (newest() < wanted) hosted?.tell('requestCheckpoint')
    while (newest() < wanted && this.jobs.has(folder) && hosted?.status()?.state === 'running')
      await sleep(checkpointPollMs)
    if (newest() < 0) throw new InputError('Training has not begun, so there are no weights yet.')
    return newest()
  }

  async stopAll(): Promise<void> {
    // A job may be started while another is still saving.
    while (this.isBusy) {
      this.queue.clear()
      for (const folder of this.jobs.keys()) this.stop(folder)
      await Promise.all([...this.jobs.values()].map(({ ended }) => ended))
    }
  }

  private async planFor(job: Job): Promise<Plan> {
    return { trustModule: await this.trust.ask(job), runner: this.runnerOf(job) }
  }

  /** Resolves at the job's first status. */
  private launch(folder: string, { job, runner, trustModule, wasQueued = false }: Launch): Promise<void> {
    this.failures.delete(folder)
    return new Promise((started, failed) => {
      let latest: RunStatus | undefined
      const onStatus = (status: RunStatus): void => {
        latest = status
        started()
      }
      const { tell, done } = runner({ job, folder, resume: !job, trustModule }, onStatus)
      const ended = done
        .then(() => started())
        .catch((error: Error) => {
          if (!isUserError(error)) console.error(error)
          if (latest) this.failures.set(folder, { error: messageOf(error), session: latest.session })
          failed(error)
        })
        .finally(() => {
          this.jobs.delete(folder)
          const [next] = this.queue.keys()
          if (next !== undefined && !this.isBusy) this.startNow(next)
        })
      this.jobs.set(folder, { tell, ended, status: () => latest, wasQueued })
    })
  }
}
