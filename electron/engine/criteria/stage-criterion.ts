import { crossEntropyCriterion } from './cross-entropy/operation.ts'
import { ctcCriterion } from './ctc/operation.ts'
import { hmmBeamCriterion } from './beam/hmm-search.ts'
import { latticeCriterion } from './lattice/operation.ts'
import type { SequenceCriterion } from './sequence-criterion.ts'
import type { Hmm } from '../corpus/lattices/hmm.ts'
import { type CriterionConfig, criterionTitles } from '../schema/job/criterion.ts'
import { InputError } from '../schema/errors.ts'

export interface CriterionSetting {
  readonly subsampling: number
  /** CTC only. */
  readonly blank?: number
  /** Asked for only by the criteria that need it. */
  readonly hmm: () => Hmm
  /** As `logPriorsFor` gives them. */
  readonly logPriors?: Float64Array
}

/** What a criterion subtracts from its scores, given each class's prior probability. */
export function logPriorsFor(config: CriterionConfig, priors: Float64Array): Float64Array {
  const scale = config.kind === 'ctc' ? config.priorScale : 1
  return priors.map((prior) => scale * Math.log(prior))
}

/** The criterion that a stage's settings name. */
export function criterionOf(
  config: CriterionConfig,
  { subsampling, blank, hmm, logPriors }: CriterionSetting,
): SequenceCriterion {
  if (config.kind === 'cross-entropy') return crossEntropyCriterion({ subsampling })
  if (config.kind === 'ctc')
    return ctcCriterion({
      blank,
      delay: config.delay,
      subsampling,
      logPriors: config.priorScale > 0 ? logPriors : undefined,
    })
  if (subsampling > 1) {
    throw new InputError(
      `${criterionTitles[config.kind]} needs a score for every frame, but the model gives one for every ${subsampling}. Set its subsampling to 1.`,
    )
  }
  return config.kind === 'beam'
    ? hmmBeamCriterion(config, hmm().senoneGraph(), logPriors)
    : latticeCriterion(config, hmm(), logPriors)
}
