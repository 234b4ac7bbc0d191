// A run's model, outside training.
import type { Device } from '../backend/device.ts'
import { quoted } from '../formats/io/text.ts'
import { type Checkpoint, readCheckpoint, resultStepOf } from '../runs/checkpoints.ts'
import { listCheckpoints, readJob } from '../runs/run-folder.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import { InputError } from '../schema/errors.ts'
import type { Job } from '../schema/job/job.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import { priorsTensor } from './class-priors.ts'
import { Network } from '../acoustic/network.ts'

export interface CheckpointChoice {
  /** Default: the last stage that has begun. */
  readonly stage?: string
  /** Default: the stage's best on held-out data or, with none, its newest. */
  readonly step?: number
}

export interface TrainedModel {
  readonly job: Job
  readonly stage: StageConfig
  readonly setup: StageSetup
  readonly step: number
  /** Dispose of it when done. */
  readonly network: Network
  /** Of the first output's classes, as probabilities. */
  readonly priors: Float64Array
}

export function stageIndexOf(job: Job, name: string, folder: string): number {
  const index = job.stages.findIndex((stage) => stage.name === name)
  if (index >= 0) return index
  throw new InputError(
    `the run has no stage ${quoted(name)}. Choose from: ${job.stages.map((stage) => stage.name).join(', ')}.`,
    { file: folder },
  )
}

export function findCheckpoint(folder: string, { stage, step }: CheckpointChoice): Checkpoint {
  const all = listCheckpoints(folder)
  const job = readJob(folder)
  const index = stage === undefined ? all.at(-1)?.stage : stageIndexOf(job, stage, folder)
  const entries = all.filter((entry) => entry.stage === index)
  const newest = entries.at(-1)
  if (!newest)
    throw new InputError(
      `${stage === undefined ? 'the run' : `stage ${quoted(stage)}`} has no checkpoint yet. Train it first.`,
      { file: folder },
    )
  const latest = step === undefined ? readCheckpoint(newest.file) : undefined
  const wanted = latest ? resultStepOf(latest.state) : step
  if (latest && wanted === newest.step) return latest
  const entry = entries.find((each) => each.step === wanted)
  if (entry) return readCheckpoint(entry.file)
  throw new InputError(
    `there is no checkpoint at step ${wanted}. Choose from: ${entries.map((each) => each.step).join(', ')}.`,
    { file: folder },
  )
}

export function priorsIn({ tensors }: Checkpoint): Float64Array {
  return new Float64Array(tensors.get(priorsTensor)?.data ?? [])
}

export async function openTrainedModel(
  folder: string,
  device: Device,
  options: CheckpointChoice & { readonly trustModule?: string } = {},
): Promise<TrainedModel> {
  const checkpoint = findCheckpoint(folder, options)
  const job = readJob(folder)
  const stage = job.stages[checkpoint.state.stage]
  const setup = readStageSetup(folder, stage.name)
  const network = await Network.build(device, setup, {
    precision: job.precision,
    trustModule: options.trustModule,
  })
  network.restore(checkpoint.tensors)
  return { job, stage, setup, step: checkpoint.state.step, network, priors: priorsIn(checkpoint) }
}
