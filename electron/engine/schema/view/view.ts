// A run as the window sees it.
import { z } from 'zod'
import type { Columns } from './columns.ts'
import type { Job } from '../job/job.ts'
import type { EpochRecord, RunManifest, RunStatus } from '../run/run.ts'

/** `stage`, `key` and `reason` index the run's table of names. A figure that a record lacks is NaN. */
export const recordColumnNames = [
  'stage',
  'epoch',
  'key',
  'frames',
  'objective',
  'dengamma',
  'frameErrors',
  'droppedFrames',
  'reason',
] as const
export type RecordColumns = Columns<(typeof recordColumnNames)[number]>

export const stepColumnNames = ['stage', 'epoch', 'objective'] as const
export type StepColumns = Columns<(typeof stepColumnNames)[number]>

const count = z.int().min(0)

/** How much of a run a follower already holds. */
export const RunCursor = z.strictObject({
  /** Changes whenever the logs had to be read afresh. */
  reading: z.string(),
  names: count,
  records: count,
  steps: count,
})
export type RunCursor = z.output<typeof RunCursor>

export interface CheckpointMoment {
  readonly step: number
  readonly stage: string
  /** The epoch that it was taken in, or at the end of; 0 before the stage's first step. */
  readonly epoch: number
}

/** What has happened since a cursor. If `cursor.reading` is new, the names and columns start from the beginning. */
export interface RunUpdate {
  readonly cursor: RunCursor
  /** Only a `training` run has a job that could be resumed or started again. */
  readonly kind: RunManifest['kind']
  readonly job: Job
  readonly status: RunStatus
  readonly names: readonly string[]
  readonly records: RecordColumns
  readonly steps: StepColumns
  readonly epochs: readonly EpochRecord[]
  readonly checkpoints: readonly CheckpointMoment[]
  /** Lines of the logs that could not be read, and are left out. */
  readonly damagedLines: number
}

/** A line in the list of runs. */
export interface RunListing {
  readonly folder: string
  readonly job: Job
  readonly status: RunStatus
  readonly createdAt: string
  readonly epochs: readonly EpochRecord[]
}
