import type { CriterionOfKind } from '../../schema/job/criterion.ts'
import type { CriterionDefinition } from '../definition.ts'
import { beamInspection } from './inspection.ts'
import { hmmBeamCriterion } from './hmm-search.ts'

export const beam: CriterionDefinition<CriterionOfKind<'beam'>> = {
  targets: () => ({ needs: 'frame-labels' }),
  operation: (config, { hmm, logPriors }) => hmmBeamCriterion(config, hmm().senoneGraph(), logPriors),
  inspection: beamInspection,
}
