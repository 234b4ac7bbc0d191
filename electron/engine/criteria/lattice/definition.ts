import type { LatticeCriterionConfig } from '../../schema/job/criterion.ts'
import type { CriterionDefinition } from '../definition.ts'
import { latticeInspection } from './inspection.ts'
import { latticeCriterion } from './operation.ts'
import { latticePathCheck } from './paths.ts'

export const lattice: CriterionDefinition<LatticeCriterionConfig> = {
  targets: () => ({ needs: 'lattices' }),
  operation: (config, { hmm, logPriors }) => latticeCriterion(config, hmm(), logPriors),
  pathCheck: ({ realign }, { lattices }) => (lattices ? latticePathCheck(lattices.hmm, realign) : undefined),
  inspection: latticeInspection,
}
