// A run's model, outside training.
import type { Device } from '../backend/device.ts'
import { quoted } from '../formats/io/text.ts'
import { type Checkpoint, readCheckpoint, resultStepOf } from '../runs/checkpoints.ts'
import { trainedLexicon } from '../runs/inputs/own-lexicon.ts'
import { listCheckpoints, readJob } from '../runs/run-folder.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import { InputError } from '../schema/errors.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import type { Job } from '../schema/job/job.ts'
import { priorsTensor } from './class-priors.ts'
import { Network } from '../acoustic/network.ts'
import type { NetworkModel } from '../acoustic/network-model.ts'
import type { SpeechModel } from '../recognition/speech-model.ts'
import { readStageDecoding } from '../runs/stage-decoding.ts'
import { type RunStage, stageModelOf, usesOwnHmms } from './models/stage-model.ts'

export interface CheckpointChoice {
  /** Default: the last stage that has begun. */
  readonly stage?: string
  /** Default: the stage's best on held-out data or, with none, its newest. */
  readonly step?: number
}

/** `lexicon` is one that the user names in place of the model's. */
export interface ModelChoice extends CheckpointChoice, Pick<CorpusConfig, 'lexicon'> {
  /** Default: the stage that did best on the run's held-out data or, with none, the last that has begun. */
  readonly stage?: string
  /** Whether the default stage is to have HMMs, if any has. */
  readonly prefersHmms?: boolean
  readonly trustModule?: string
}

export interface TrainedModel extends SpeechModel<NetworkModel>, RunStage {
  readonly step: number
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

/** Of equals, the later. */
function bestStage(folder: string, job: Job, prefersHmms = false): string | undefined {
  const begun = job.stages.slice(0, (listCheckpoints(folder).at(-1)?.stage ?? -1) + 1)
  const preferred = begun.filter((stage) => prefersHmms && usesOwnHmms(job, stage))
  const rated = (preferred.length > 0 ? preferred : begun).map(({ name }) => ({
    name,
    wer: readStageDecoding(folder, name)?.errorRate.wer ?? Infinity,
  }))
  return rated.findLast(({ wer }) => rated.every((other) => wer <= other.wer))?.name
}

/** Steps count through the whole run, so a step alone names its stage. */
function stageAtStep(folder: string, job: Job, step: number | undefined): string | undefined {
  const entry = listCheckpoints(folder).findLast((each) => each.step === step)
  return entry && job.stages[entry.stage].name
}

export async function openTrainedModel(
  folder: string,
  device: Device,
  choice: ModelChoice = {},
): Promise<TrainedModel> {
  const job = readJob(folder)
  const { step, prefersHmms, trustModule } = choice
  const name = choice.stage ?? stageAtStep(folder, job, step) ?? bestStage(folder, job, prefersHmms)
  const checkpoint = findCheckpoint(folder, { stage: name, step })
  const stage = job.stages[checkpoint.state.stage]
  // A stage that was undone stands for the one before, whose priors and HMMs its figures were measured with.
  const isUndone =
    checkpoint.state.progress.updates === 0 && readStageDecoding(folder, stage.name) !== undefined
  if (isUndone && step === undefined && checkpoint.state.stage > 0)
    return openTrainedModel(folder, device, { ...choice, stage: job.stages[checkpoint.state.stage - 1].name })
  const runStage = { folder, job, stage, setup: readStageSetup(folder, stage.name) }
  const network = await Network.build(device, runStage.setup, { precision: job.precision, trustModule })
  network.restore(checkpoint.tensors)
  const lexicon = job.corpus.lexicon === undefined ? undefined : trainedLexicon(folder, job.corpus.lexicon)
  const asTrained = { ...runStage, job: { ...job, corpus: { ...job.corpus, lexicon: lexicon?.file } } }
  return {
    ...asTrained,
    ...stageModelOf(asTrained, network, priorsIn(checkpoint)),
    notes: lexicon?.note && !choice.lexicon ? [lexicon.note] : [],
    step: checkpoint.state.step,
    tunedWeights: readStageDecoding(folder, stage.name)?.weights,
  }
}
