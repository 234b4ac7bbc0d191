// What a criterion's folder gives to the table in table.ts. Its plain facts are in schema/job/criterion.ts.
import type { MinibatchUtterance } from '../batching/minibatch.ts'
import type { Corpus } from '../corpus/corpus.ts'
import type { CorpusRequest } from '../corpus/corpus-types.ts'
import type { Hmm } from '../corpus/lattices/hmm.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import type { CriterionConfig } from '../schema/job/criterion.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import type { Explained } from '../schema/skip-cause.ts'
import type { SequenceCriterion } from './sequence-criterion.ts'
import type { CriterionInspection } from './tracks/scored-utterance.ts'

export interface CriterionSetting {
  /** Input frames to a frame of scores. */
  readonly subsampling: number
  /** Of a criterion over tokens. */
  readonly blank?: number
  /** The HMMs of the frame labels. Asked for only by the criteria that need them. */
  readonly hmm: () => Hmm
  /** As `logPriorsFor` gives them. */
  readonly logPriors?: Float64Array
  /** The stage's folder, with what `prepare` has stored. Stored scores have none. */
  readonly folder?: string
}

/** A stage that is about to train. */
export interface StageAtHand {
  /** The training set, with its targets. */
  readonly corpus: Corpus
  readonly folder: string
}

export type NetworkOutput = StageSetup['outputs'][number]

/** Says why the criterion would skip an utterance whatever the model's scores, or gives undefined. */
export type PathCheck = (utterance: MinibatchUtterance) => Explained | undefined

export interface CriterionDefinition<Config extends CriterionConfig = CriterionConfig> {
  /** What the reader must give for each utterance. */
  targets(config: Config, corpus: CorpusConfig): Pick<CorpusRequest, 'needs' | 'blank'>
  /**
   * Stores in the stage's folder what is built once from the whole training set. The process that writes the run calls
   * it until the stage has its first checkpoint, so a call that was cut short is repeated.
   */
  prepare?(config: Config, stage: StageAtHand, onProgress: (share: number) => void): void
  /**
   * The network outputs that the operation takes, in the order of its operands; the first is the one that is decoded.
   * Called after `prepare`. Default: the one output over the classes of the targets.
   */
  outputs?(config: Config, ofTargets: NetworkOutput, stage: StageAtHand): NetworkOutput[]
  operation(config: Config, setting: CriterionSetting): SequenceCriterion
  /** Multiplies the log priors that the operation subtracts from the scores. Default: 1. */
  priorScale?(config: Config): number
  /** For the corpus check. Default: every utterance that has targets has a path. */
  pathCheck?(config: Config, corpus: Corpus): PathCheck | undefined
  /** What the inspector shows of one utterance. */
  readonly inspection: CriterionInspection<Config>
}
