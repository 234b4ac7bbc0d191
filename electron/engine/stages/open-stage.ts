// A stage's corpus, model, checkpoint and criterion: the same for checking, training and inspecting.
import { Network } from '../acoustic/network.ts'
import type { Device } from '../backend/device.ts'
import { type Corpus, surveyCorpus } from '../corpus/corpus.ts'
import type { LabelStream } from '../corpus/corpus-types.ts'
import { requireHmm } from '../corpus/lattices/source.ts'
import type { CriterionSetting } from '../criteria/definition.ts'
import type { SequenceCriterion } from '../criteria/sequence-criterion.ts'
import { corpusRequestOf, criterionOf } from '../criteria/stage-criterion.ts'
import { definitionOf } from '../criteria/table.ts'
import { buildModel, type Model } from '../networks/model.ts'
import { asTrained } from '../runs/checkpoints.ts'
import { listCheckpoints, readJob, stageFolder } from '../runs/run-folder.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import type { CriterionConfig } from '../schema/job/criterion.ts'
import type { Job } from '../schema/job/job.ts'
import { outputSubsampling } from '../schema/job/model.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import { findCheckpoint, priorsIn, stageIndexOf } from './trained-model.ts'

/** What a stage reads: the job's corpus, with the features, alignments and lattices that the job has made. */
export type StageData = Pick<StageSetup, 'corpus' | 'preparedFeatures'>

export interface StageRequest {
  readonly job: Job
  /** Into the job's stages. */
  readonly index: number
  /** A stored setup also fixes the network's shape. */
  readonly data: StageData | StageSetup
  readonly device: Device
  /** The run. A job that is only being checked has none. */
  readonly folder?: string
  readonly trustModule?: string
  /** Sees the corpus before a model is built on it, and may refuse it. `unreadable` says which feature files are damaged. */
  readonly onCorpus?: (corpus: Corpus, unreadable: readonly string[]) => void | Promise<void>
}

export class OpenStage {
  readonly config: StageConfig
  private madeNetwork: Network | undefined
  private loaded: { step: number; priors: Float64Array } | undefined

  constructor(
    private readonly request: StageRequest,
    readonly setup: StageSetup,
    readonly corpus: Corpus,
    readonly model: Model,
  ) {
    this.config = request.job.stages[request.index]
  }

  /** The weights take their memory, and their fresh values, when this is first read. */
  get network(): Network {
    return (this.madeNetwork ??= new Network(this.request.device, this.model))
  }

  /** All that the criterion needs but for the priors, which change with the checkpoint. */
  get setting(): CriterionSetting {
    const { corpus, request } = this
    return {
      subsampling: this.model.subsampling,
      blank: this.setup.outputs[0].blank,
      hmm: () => corpus.hmm ?? requireHmm(corpus.request.corpus),
      folder: request.folder && stageFolder(request.folder, this.config.name),
    }
  }

  /** The operation holds on to `logPriors`, which are as `stageLogPriors` gives them. */
  criterion(logPriors?: Float64Array, config: CriterionConfig = this.config.criterion): SequenceCriterion {
    return criterionOf(config, { ...this.setting, logPriors })
  }

  /** Gives the network the weights that were being trained at a checkpoint, by default the stage's newest. `priors` are probabilities. */
  loadCheckpoint(asked?: number): { step: number; priors: Float64Array } {
    const { folder = '', index } = this.request
    const step = asked ?? listCheckpoints(folder).findLast(({ stage }) => stage === index)?.step
    if (this.loaded && this.loaded.step === step) return this.loaded
    const checkpoint = findCheckpoint(folder, { stage: this.config.name, step })
    this.network.restore(asTrained(checkpoint.tensors))
    return (this.loaded = { step: checkpoint.state.step, priors: priorsIn(checkpoint) })
  }

  close(): void {
    this.madeNetwork?.dispose()
    this.corpus.close()
  }
}

/** The tokens of a stage that has begun, which its transcripts alone might no longer give. */
function storedTokens(data: StageRequest['data']): LabelStream[] | undefined {
  if (!('outputs' in data)) return undefined
  const [{ name, classes, classNames, blank, unit, separator = null }] = data.outputs
  if (blank === undefined || unit === undefined || unit === 'states') return undefined
  return [{ name, count: classes, classNames, weight: 1, ctc: { blank, unit, separator } }]
}

function setupOf({ job, index, data, folder }: StageRequest, corpus: Corpus): StageSetup {
  if ('outputs' in data) return data
  const { name, criterion, model = job.model } = job.stages[index]
  const [ofTargets, ...ofExtraLabels] = corpus.labelStreams.map(
    ({ name, count, targets, classNames, ctc }) => ({
      name,
      classes: targets?.cols ?? count,
      classNames,
      ...ctc,
    }),
  )
  const own = folder
    ? definitionOf(criterion).outputs?.(criterion, ofTargets, { corpus, folder: stageFolder(folder, name) })
    : undefined
  const [decoded, ...further] = own ?? [ofTargets]
  return {
    corpus: data.corpus,
    model,
    inputs: corpus.inputs.map(({ name, dim, context }) => ({ name, dim, context })),
    // An output for each label stream comes first, so that the two lists share their indices.
    outputs: [decoded, ...ofExtraLabels, ...further],
    preparedFeatures: data.preparedFeatures,
  }
}

/** The first half of `openStage`, for a stage whose model may not be built. Close the result. */
export async function openStageCorpus(request: StageRequest, subsampling?: number): Promise<Corpus> {
  const { job, index, data, onCorpus } = request
  const stage = job.stages[index]
  const { corpus, unreadable } = surveyCorpus({
    ...corpusRequestOf(
      { corpus: data.corpus, reader: job.reader },
      stage,
      subsampling ?? outputSubsampling(stage.model ?? job.model),
    ),
    labelStreams: storedTokens(data),
  })
  try {
    await onCorpus?.(corpus, unreadable)
    return corpus
  } catch (error) {
    corpus.close()
    throw error
  }
}

/** Close the result. */
export async function openStage(request: StageRequest): Promise<OpenStage> {
  const { job, trustModule } = request
  let corpus = await openStageCorpus(request)
  try {
    const setup = setupOf(request, corpus)
    const model = await buildModel(setup.model, {
      ...setup,
      precision: job.precision,
      seed: job.seed,
      trustModule,
    })
    // A module's subsampling is known only once it is built, and building takes the corpus's sizes.
    if (model.subsampling !== corpus.request.subsampling) {
      const provisional = corpus
      corpus = await openStageCorpus(request, model.subsampling)
      provisional.close()
    }
    return new OpenStage(request, setup, corpus, model)
  } catch (error) {
    corpus.close()
    throw error
  }
}

/** A stage that has begun, as it was trained. It writes nothing. `corpus` is laid over the keys that it read. */
export function openStageOfRun(
  folder: string,
  stage: string,
  device: Device,
  { corpus, trustModule }: { readonly corpus?: CorpusConfig; readonly trustModule?: string } = {},
): Promise<OpenStage> {
  const job = readJob(folder)
  const index = stageIndexOf(job, stage, folder)
  const setup = readStageSetup(folder, stage)
  const data = { ...setup, corpus: { ...setup.corpus, ...corpus } }
  return openStage({ job, index, data, device, folder, trustModule })
}
