import type { CriterionKind } from '../schema/criterion.ts'
import type { EpochRecord, RunState } from '../schema/run.ts'
import { readEpochs } from './logs.ts'
import { readJob, readStatus } from './run-folder.ts'

export interface StageSummary {
  readonly name: string
  readonly criterion: CriterionKind
  /** Those that are done. */
  readonly epochs: readonly EpochRecord[]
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
  }))
  return { folder, state, device, stages, notes }
}
