import { InputError } from '../schema/errors.ts'
import { someOf } from '../schema/quantities.ts'
import { foldCase, type Lexicon } from '../text/lexicon.ts'
import { type Speller, type Spelling, spellingIdentity } from '../text/speller.ts'
import type { HmmModel } from './model.ts'

/** How `HmmData.pronunciations` names a word and a way to say it, whatever the lexicon's case and stress marks. */
export function pronunciationKey(hmm: HmmModel, word: string, phones: readonly number[]): [string, string] {
  return [foldCase(word), phones.map((phone) => hmm.phones[phone]).join(' ')]
}

export function hmmSpeller(hmm: HmmModel, lexicon: Lexicon): Speller {
  const lacking = lexicon.phones.filter((phone) => hmm.phoneId(phone) === undefined)
  if (2 * lacking.length > lexicon.phones.length) {
    throw new InputError(
      `The lexicon has the phones ${someOf(lacking)}, but the model has ${someOf(hmm.phones)}. ` +
        'Use a lexicon with the phones that the model was trained on.',
    )
  }
  const timesSaid = new Map(
    hmm.data.pronunciations?.map(([word, phones, count]) => [`${word}\n${phones}`, count]),
  )
  const known = new Map<string, Spelling[]>()

  function spellAnew(word: string): Spelling[] {
    const pronounced = lexicon.pronounce(word)
    if (pronounced.source === 'noise') return []
    const variants = new Map<string, Spelling & { weight: number }>()
    for (const { phones, logProb } of pronounced.variants) {
      const ids = phones.map((phone) => hmm.phoneId(phone))
      if (!ids.every((id) => id !== undefined)) continue
      if (pronounced.variants.length === 1) return [{ phones, units: hmm.unitsOf(ids), logProb: 0 }]
      const key = pronunciationKey(hmm, word, ids).join('\n')
      // The lexicon's own probability counts as at most one hearing. Variants that differ only in stress are one.
      const weight = Math.exp(logProb) + (timesSaid.get(key) ?? 0)
      if (!variants.has(key)) variants.set(key, { phones, units: hmm.unitsOf(ids), weight })
    }
    const most = Math.max(...Array.from(variants.values(), ({ weight }) => weight))
    return Array.from(variants.values(), ({ phones, units, weight }) => ({
      phones,
      units,
      logProb: Math.log(weight / most),
    }))
  }

  return {
    units: hmm.units,
    identity: spellingIdentity(lexicon, hmm.data),
    pause: hmm.unitsOf([hmm.silence])[0],
    noise: hmm.noise === undefined ? undefined : hmm.unitsOf([hmm.noise])[0],
    pauseProbability: hmm.data.pauseProbability,
    crossWord:
      hmm.context === 'word-internal'
        ? undefined
        : {
            looksRight: hmm.context === 'triphone',
            phoneCount: hmm.phones.length,
            silence: hmm.silence,
            phoneOfUnit: hmm.phoneOfUnit,
            unitOf: (left, phone, right) => hmm.unitOf(left, phone, right),
          },
    spell(word) {
      let spellings = known.get(word)
      if (!spellings) known.set(word, (spellings = spellAnew(word)))
      return spellings
    },
  }
}
