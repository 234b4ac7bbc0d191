import type { CriterionKind } from '../schema/job/criterion.ts'
import type { EpochRecord, RunState } from '../schema/run/run.ts'
import type { ErrorRate } from '../schema/job/search.ts'
import { readEpochs } from './logs.ts'
import { readJob, readStatus } from './run-folder.ts'
import { readStageDecoding } from './stage-decoding.ts'

export interface StageSummary {
  readonly name: string
  readonly criterion: CriterionKind
  /** Those that are done. */
  readonly epochs: readonly EpochRecord[]
  /** Word errors of the finished stage on held-out data, with the decoder tuned there. */
  readonly dev?: ErrorRate
}

export interface RunSummary {
  readonly folder: string
  readonly state: RunState
  readonly device?: string
  readonly stages: readonly StageSummary[]
  readonly notes: readonly string[]
}

export function summarizeRun(folder: string): RunSummary {
  const epochs = readEpochs(folder)
  const { state, device, notes } = readStatus(folder)
  const stages = readJob(folder).stages.map(({ name, criterion }) => ({
    name,
    criterion: criterion.kind,
    epochs: epochs.filter(({ stage }) => stage === name),
    dev: readStageDecoding(folder, name)?.errorRate,
  }))
  return { folder, state, device, stages, notes }
}
