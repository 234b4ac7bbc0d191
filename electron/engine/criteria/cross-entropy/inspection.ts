import type { CriterionOfKind } from '../../schema/job/criterion.ts'
import { errorMap, posteriorsMap } from '../tracks/maps.ts'
import type { CriterionInspection } from '../tracks/scored-utterance.ts'
import { stateTiers } from '../tracks/state-tiers.ts'

export const crossEntropyInspection: CriterionInspection<CriterionOfKind<'cross-entropy'>> = {
  tracks: (utterance) => ({
    tracks: [...stateTiers(utterance), posteriorsMap(utterance), errorMap(utterance)],
  }),
}
