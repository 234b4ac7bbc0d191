// How words become network classes. HMMs and CTC differ only here: alignment and decoding are the same for both.
import type { HmmSet } from '../formats/cntk/hmm-set.ts'
import { type Lexicon, spellingMatcher } from '../formats/speech/lexicon.ts'
import type { TargetUnit } from '../schema/job/corpus.ts'
import { silenceUnit, unitsOfPronunciation } from '../hmm/inventory.ts'

/** A small HMM, each of whose states takes a frame. */
export interface Unit {
  readonly name: string
  readonly classes: readonly number[]
  /** [states + 1, states + 1], not logs. Rows: entry, then the states. Columns: the states, then exit. */
  readonly probabilities: ArrayLike<number>
}

/** One way to say a word. */
export interface Spelling {
  readonly phones: readonly string[]
  /** For each phone, an index into the speller's units. */
  readonly units: readonly number[]
}

export interface Speller {
  readonly units: readonly Unit[]
  /** The unit that may stand before, between and after words. */
  readonly pause: number
  /** A unit that must stand between words. */
  readonly separator?: number
  /** CTC's blank class. */
  readonly blank?: number
  /** Empty for a word that cannot be spelt. */
  spell(word: string): Spelling[]
}

function spellingsOf(
  pronunciations: readonly (readonly string[])[] | undefined,
  unitsOf: (phones: readonly string[]) => (number | undefined)[],
): Spelling[] {
  return (pronunciations ?? []).flatMap((phones) => {
    const units = unitsOf(phones)
    return units.every((unit) => unit !== undefined) ? [{ phones, units }] : []
  })
}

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

export interface CtcInventory {
  readonly classNames: readonly string[]
  readonly blank: number
  readonly separator: number | null
  readonly unit: TargetUnit
}

/** A label for one frame or more, then any number of blanks. Nothing has a cost. */
const labelThenBlanks = [1, 0, 0, 1, 1, 1, 0, 1, 1]
const onlyBlanks = [1, 0, 1, 1]

/** Phones need `lexicon`. */
export function ctcSpeller({ classNames, blank, separator, unit }: CtcInventory, lexicon?: Lexicon): Speller {
  const ids = new Map<string | undefined, number>(classNames.map((name, id) => [name, id]))
  ids.delete(classNames[blank])
  const nameOf = spellingMatcher(classNames)
  const tokensOf = (word: string): readonly (readonly string[])[] | undefined =>
    unit === 'phones' ? lexicon?.pronunciationsOf(word) : [unit === 'words' ? [word] : [...word]]
  return {
    units: classNames.map((name, id) =>
      id === blank
        ? { name, classes: [blank], probabilities: onlyBlanks }
        : { name, classes: [id, blank], probabilities: labelThenBlanks },
    ),
    pause: blank,
    separator: separator ?? undefined,
    blank,
    spell: (word) => spellingsOf(tokensOf(word), (tokens) => tokens.map((token) => ids.get(nameOf(token)))),
  }
}
