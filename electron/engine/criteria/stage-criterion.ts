// From a stage's settings to what the reader and the graph need, for any criterion.
import type { CorpusRequest } from '../corpus/corpus-types.ts'
import { type CriterionConfig, factsOf } from '../schema/job/criterion.ts'
import { InputError } from '../schema/errors.ts'
import type { Job } from '../schema/job/job.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { CriterionSetting } from './definition.ts'
import type { SequenceCriterion } from './sequence-criterion.ts'
import { definitionOf } from './table.ts'

/** What a stage needs of a job's corpus. */
export function corpusRequestOf(
  { corpus, reader }: Pick<Job, 'corpus' | 'reader'>,
  { criterion, minibatch }: Pick<StageConfig, 'criterion' | 'minibatch'>,
  subsampling = 1,
): CorpusRequest {
  return {
    corpus,
    reader,
    ...definitionOf(criterion).targets(criterion, corpus),
    subsampling,
    wholeUtterances: minibatch.mode === 'utterances',
  }
}

/** What a criterion subtracts from its scores, given each class's prior probability. */
export function logPriorsFor(config: CriterionConfig, priors: Float64Array): Float64Array {
  const scale = definitionOf(config).priorScale?.(config) ?? 1
  return priors.map((prior) => scale * Math.log(prior))
}

/** The criterion that a stage's settings name. */
export function criterionOf(config: CriterionConfig, setting: CriterionSetting): SequenceCriterion {
  const { hmms, lattices, title } = factsOf(config)
  if (hmms === 'of-labels' && !lattices && setting.subsampling > 1) {
    throw new InputError(
      `${title} needs a score for every frame, but the model gives one for every ${setting.subsampling}. Set its subsampling to 1.`,
    )
  }
  return definitionOf(config).operation(config, setting)
}
