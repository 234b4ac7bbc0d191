import type { CriterionOfKind } from '../../schema/job/criterion.ts'
import { classMap, errorMap } from '../tracks/maps.ts'
import type { CriterionInspection } from '../tracks/scored-utterance.ts'
import { stateTiers } from '../tracks/state-tiers.ts'

/** The scores are not normalised, so what the model believes is the denominator's occupancy and not a softmax. */
export const lfMmiInspection: CriterionInspection<CriterionOfKind<'lf-mmi'>> = {
  tracks: (utterance) => ({
    tracks: [
      ...stateTiers({ ...utterance, posteriors: utterance.score?.gamma }),
      classMap(utterance, { id: 'numerator', title: 'Numerator' }, utterance.score?.numerator),
      classMap(utterance, { id: 'denominator', title: 'Denominator' }, utterance.score?.gamma),
      errorMap(utterance),
    ],
  }),
}
