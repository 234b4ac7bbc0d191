import type { Device } from '../../backend/device.ts'
import type { RunSink } from '../run-writer.ts'
import type { LogLengths } from '../../schema/run/checkpoint.ts'
import type { Job } from '../../schema/job/job.ts'
import { timeLeftMeter } from './time-left.ts'
import { type JobControl, JobStopped } from './control.ts'
import type { Group } from './group.ts'

/** What all the stages of a running job share. */
export interface Session {
  readonly job: Job
  /** Absolute. */
  readonly folder: string
  readonly device: Device
  readonly group: Group
  readonly control: JobControl
  readonly sink: RunSink
  /** Puts the logs on disk and gives their lengths. Only the process that writes the run has it. */
  readonly syncLogs?: () => LogLengths
  /** The model module that the user has said may run. */
  readonly trustModule?: string
}

const pausePollMs = 100

/** Blocks while the job is paused. The status is still written, to show that the writer lives. */
export function waitWhilePaused({ control, sink }: Session): void {
  if (!control.isPaused) return
  while (control.isPaused) {
    sink.update({ state: 'paused', framesPerSecond: undefined })
    control.sleepIfPaused(pausePollMs)
  }
  sink.update({ state: 'running' })
}

/** Shows how far some work that is not training has come. It waits while the job is paused, and throws when it is stopped. */
export function reportActivity(session: Session, activity: string, activityProgress: number): void {
  session.sink.update({ activity, activityProgress, framesPerSecond: undefined })
  waitWhilePaused(session)
  if (session.control.isStopped) throw new JobStopped()
}

/**
 * Starts a piece of work between the stages, such as "Computing features", whose own time left is shown. Call the result
 * with the share done, from 0 to 1, as `reportActivity`.
 */
export function beginActivity(session: Session, activity: string): (share: number) => void {
  const secondsLeftAt = timeLeftMeter()
  const report = (share: number): void => {
    session.sink.update({ activity, activityProgress: share, secondsLeft: secondsLeftAt(share) })
    reportActivity(session, activity, share)
  }
  report(0)
  return report
}

/** Does `work` in the process that writes the run, and gives its result to all. */
export async function onFirstRank<Result>(
  { group }: Pick<Session, 'group'>,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  return group.allGather(group.rank === 0 ? await work() : undefined)[0] as Result
}
