import { greedyPath } from '../../recognition/ctc-paths.ts'
import type { CriterionOfKind } from '../../schema/job/criterion.ts'
import type { TierTrack } from '../../schema/view/tracks.ts'
import { classMap, errorMap } from '../tracks/maps.ts'
import type { CriterionInspection, ScoredUtterance } from '../tracks/scored-utterance.ts'
import { stateTiers } from '../tracks/state-tiers.ts'

/**
 * The scores are not normalised, so what the model believes is the denominator's occupancy and not a softmax. The
 * criterion's own path is the numerator's.
 */
function tiersOf(utterance: ScoredUtterance): TierTrack[] {
  const belief = utterance.score?.gamma
  return stateTiers(
    { ...utterance, posteriors: belief, path: belief && greedyPath(belief) },
    { aligned: utterance.path },
  )
}

export const lfMmiInspection: CriterionInspection<CriterionOfKind<'lf-mmi'>> = {
  tracks: (utterance) => ({
    tracks: [
      ...tiersOf(utterance),
      classMap(utterance, { id: 'numerator', title: 'Numerator' }, utterance.score?.numerator),
      classMap(utterance, { id: 'denominator', title: 'Denominator' }, utterance.score?.gamma),
      errorMap(utterance),
    ],
  }),
}
