import type { HmmSet } from '../formats/cntk/hmm-set.ts'
import type { Lexicon } from '../text/lexicon.ts'
import { type Speller, spellingsOf } from '../text/speller.ts'
import { silenceUnit, unitsOfPronunciation } from './inventory.ts'

/** For HMMs that `hmmSetOf` made. */
export function hmmSpeller(hmm: HmmSet, lexicon: Lexicon): Speller {
  const pause = hmm.unitIds.get(silenceUnit)
  if (pause === undefined) throw new RangeError(`The HMM set has no unit "${silenceUnit}".`)
  return {
    units: hmm.units.map(({ name, senones, topology }) => ({
      name,
      classes: senones,
      probabilities: hmm.topologies[topology].probabilities,
    })),
    pause,
    spell: (word) =>
      spellingsOf(lexicon.pronunciationsOf(word), (phones) => unitsOfPronunciation(hmm, phones)),
  }
}
