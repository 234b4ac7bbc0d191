// What a stage's settings make of its network: the units of its classes, and where its decoding weights start.
import type { ModelUnits } from '../../acoustic/acoustic-model.ts'
import { NetworkModel } from '../../acoustic/network-model.ts'
import type { Network } from '../../acoustic/network.ts'
import { openTranscripts } from '../../corpus/transcripts.ts'
import { readLexicon } from '../../text/lexicon.ts'
import { readHmmModel } from '../../hmm/files.ts'
import type { HmmModel } from '../../hmm/model.ts'
import { hmmSpeller } from '../../hmm/speller.ts'
import type { SpeechModel } from '../../recognition/speech-model.ts'
import type { Job } from '../../schema/job/job.ts'
import type { StageConfig } from '../../schema/job/stage.ts'
import type { StageSetup } from '../../schema/run/stage-setup.ts'
import { factsOf } from '../../schema/job/criterion.ts'

export interface RunStage {
  /** The run's. */
  readonly folder: string
  readonly job: Job
  readonly stage: StageConfig
  readonly setup: StageSetup
}

/** Whether a stage trains on HMMs, alignments and lattices that its job makes from recordings. */
export function usesOwnHmms({ corpus }: Pick<Job, 'corpus'>, { criterion }: StageConfig): boolean {
  return (
    factsOf(criterion).classes === 'states' && Boolean(corpus.train) && !corpus.labels && !corpus.labelFiles
  )
}

/** Undefined unless the first output is CTC's, over tokens that spell words. */
export function ctcUnitsOf([{ classNames, blank, separator = null, unit }]: StageSetup['outputs']):
  ModelUnits | undefined {
  if (blank === undefined || unit === undefined || unit === 'states') return undefined
  return { kind: 'ctc', tokens: { classNames, blank, separator, unit } }
}

export function hmmUnitsOf(hmm: HmmModel): ModelUnits {
  const stepsBy = hmm.subsampling > 1 ? 'outputs' : 'features'
  return { kind: 'hmm', stepsBy, hmm, spellerFor: (lexicon) => hmmSpeller(hmm, lexicon) }
}

function unitsOf({ job, stage, setup }: RunStage): ModelUnits {
  const states = usesOwnHmms(job, stage) ? setup.corpus.states : undefined
  return ctcUnitsOf(setup.outputs) ?? (states ? hmmUnitsOf(readHmmModel(states)) : { kind: 'states' })
}

export function canRecognize(stage: RunStage): boolean {
  return unitsOf(stage).kind !== 'states'
}

/** `priors` are the probabilities of the first output's classes, or empty. Both they and `network` may go on learning. */
export function stageModelOf(
  runStage: RunStage,
  network: Network,
  priors: Float64Array,
): SpeechModel<NetworkModel> {
  const { job, stage, setup } = runStage
  const [{ classNames, classes }] = setup.outputs
  const { criterion } = stage
  const { lexicon, lm, train } = job.corpus
  // Under a label-to-target map the priors are of classes, and the outputs are not.
  const hasPriors =
    factsOf(criterion).priors !== 'none' && priors.length === classes && !setup.corpus.labelTargets
  return {
    name: stage.name,
    acoustic: new NetworkModel({
      network,
      classNames,
      units: unitsOf(runStage),
      priors: hasPriors ? priors : undefined,
      features: train ? job.features : undefined,
      context: setup.inputs[0].context,
      reader: job.reader,
    }),
    lexicon: lexicon ? () => readLexicon(lexicon) : undefined,
    lm,
    trainingTranscripts: () => openTranscripts(setup.corpus).all,
    decoding: job.decoding,
    startWeights: factsOf(criterion).decoding,
    greedyPriorScale: 'priorScale' in criterion ? criterion.priorScale : undefined,
  }
}
