import type { LatticeCriterionConfig } from '../../schema/job/criterion.ts'
import type { CriterionDefinition } from '../definition.ts'
import { latticeInspection } from './inspection.ts'
import { latticeCriterion } from './operation.ts'
import { latticePathCheck } from './paths.ts'
import { overSubsampledScores } from './subsampled.ts'

export const lattice: CriterionDefinition<LatticeCriterionConfig> = {
  targets: () => ({ needs: 'lattices' }),
  operation: (config, { hmm, logPriors, subsampling }) =>
    overSubsampledScores(latticeCriterion(config, hmm(), logPriors), subsampling),
  pathCheck: ({ realign }, { lattices }) => (lattices ? latticePathCheck(lattices.hmm, realign) : undefined),
  inspection: latticeInspection,
}
