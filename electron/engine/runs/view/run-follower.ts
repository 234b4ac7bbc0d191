import { randomUUID } from 'node:crypto'
import { InputError } from '../../schema/errors.ts'
import type { Job } from '../../schema/job/job.ts'
import type { EpochRecord, RunStatus, UtteranceRecord } from '../../schema/run/run.ts'
import type { CheckpointMoment, RunCursor, RunListing, RunUpdate } from '../../schema/view/view.ts'
import { readEpochs } from '../logs.ts'
import { withCorpusFound } from '../moved-corpus.ts'
import { isRunFolder, listCheckpoints, readJob, readManifest, readStatus } from '../run-folder.ts'
import { RunIndex } from './run-index.ts'

export interface Reading {
  readonly id: string
  readonly job: Job
  readonly status: RunStatus
  readonly index: RunIndex
}

function checkpointMoments(folder: string, job: Job, epochs: readonly EpochRecord[]): CheckpointMoment[] {
  return listCheckpoints(folder).flatMap(({ stage: stageIndex, step }, index, all) => {
    const stage = job.stages.at(stageIndex)?.name
    if (stage === undefined) return []
    const isStageStart = all[index - 1]?.stage !== stageIndex
    const epochsBefore = epochs.filter((epoch) => epoch.stage === stage && epoch.step < step).length
    return { stage, step, epoch: isStageStart ? 0 : epochsBefore + 1 }
  })
}

/** Keeps up with a run folder, whichever process writes it. */
export class RunFollower {
  private reading?: Reading

  constructor(private readonly folder: string) {}

  /** The run as it is now. A writer that resumes cuts the logs back, and then they are read afresh. */
  read(): Reading {
    if (this.reading && !isRunFolder(this.folder))
      throw new InputError('has been moved or deleted.', { file: this.folder })
    readManifest(this.folder)
    const status = readStatus(this.folder)
    const old = this.reading
    this.reading =
      old?.status.session === status.session && !old.index.wasCutBack()
        ? { ...old, status }
        : { id: randomUUID(), job: readJob(this.folder), status, index: new RunIndex(this.folder) }
    this.reading.index.catchUp()
    return this.reading
  }

  /** A row of the last update, which is what whoever asks has seen. */
  recordAt(row: number): UtteranceRecord {
    return (this.reading ?? this.read()).index.recordAt(row)
  }

  updateSince(cursor: RunCursor | undefined): RunUpdate {
    const { id, job, status, index } = this.read()
    const { names, records, steps, epochs, damagedLines } = index
    const held = cursor?.reading === id ? cursor : { names: 0, records: 0, steps: 0 }
    return {
      cursor: { reading: id, names: names.length, records: records.length, steps: steps.length },
      kind: readManifest(this.folder).kind,
      job: withCorpusFound(this.folder, job),
      status,
      names: names.slice(held.names),
      records: records.copyFrom(held.records),
      steps: steps.copyFrom(held.steps),
      epochs: [...epochs],
      checkpoints: checkpointMoments(this.folder, job, epochs),
      damagedLines,
    }
  }
}

export function listingOf(folder: string): RunListing {
  const { createdAt } = readManifest(folder)
  return { folder, createdAt, job: readJob(folder), status: readStatus(folder), epochs: readEpochs(folder) }
}
