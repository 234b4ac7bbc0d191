import type { CriterionOfKind } from '../../schema/job/criterion.ts'
import type { CriterionDefinition } from '../definition.ts'
import { crossEntropyInspection } from './inspection.ts'
import { crossEntropyCriterion } from './operation.ts'

export const crossEntropy: CriterionDefinition<CriterionOfKind<'cross-entropy'>> = {
  targets: () => ({ needs: 'frame-labels' }),
  operation: (_config, { subsampling }) => crossEntropyCriterion({ subsampling }),
  inspection: crossEntropyInspection,
}
