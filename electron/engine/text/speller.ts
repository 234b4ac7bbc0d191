// How words become network classes. HMMs and CTC differ only here: alignment and decoding are the same for both.
import type { Lexicon } from './lexicon.ts'
import type { CtcInventory } from './tokens.ts'
import { TokenSpeller } from './token-speller.ts'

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
  /** Of this pronunciation, as a natural log; a word's likeliest has 0. */
  readonly logProb?: number
}

/** How the first and last unit of a word depend on the words beside it. */
export interface CrossWord {
  /** Whether a unit depends on the phone after it, as well as on the one before. */
  readonly looksRight: boolean
  readonly phoneCount: number
  /** The phone of a pause. */
  readonly silence: number
  readonly phoneOfUnit: Int32Array
  unitOf(left: number, phone: number, right: number): number
}

export interface Speller {
  readonly units: readonly Unit[]
  /** The unit that may stand before, between and after words. */
  readonly pause: number
  /** A unit that must stand between words. */
  readonly separator?: number
  /** CTC's blank class. */
  readonly blank?: number
  /** The unit for a transcript's word that has no spelling. */
  readonly noise?: number
  /** That a pause follows a word. */
  readonly pauseProbability?: number
  /** Absent where the units that `spell` gives are final. */
  readonly crossWord?: CrossWord
  /** All that decides its spellings, where that can be said briefly. What is built from them may then be cached. */
  readonly identity?: string
  /** Empty for a word that cannot be spelt. */
  spell(word: string): Spelling[]
}

/** `model` is plain data. */
export function spellingIdentity(lexicon: Lexicon | undefined, model: object): string | undefined {
  return lexicon?.identity && JSON.stringify([lexicon.identity, model])
}

/** A label for one frame or more, then any number of blanks. Nothing has a cost. */
const labelThenBlanks = [1, 0, 0, 1, 1, 1, 0, 1, 1]
const onlyBlanks = [1, 0, 1, 1]

/** Phones need `lexicon`. */
export function ctcSpeller(tokens: CtcInventory, lexicon?: Lexicon): Speller {
  const { classNames, blank, separator } = tokens
  const speller = new TokenSpeller(tokens, lexicon)
  return {
    units: classNames.map((name, id) =>
      id === blank
        ? { name, classes: [blank], probabilities: onlyBlanks }
        : { name, classes: [id, blank], probabilities: labelThenBlanks },
    ),
    pause: blank,
    separator: separator ?? undefined,
    blank,
    noise: speller.noise ?? blank,
    identity: tokens.unit === 'phones' ? spellingIdentity(lexicon, tokens) : undefined,
    spell: (word) =>
      speller.spellingsOf(word).map((units) => ({ phones: units.map((id) => classNames[id]), units })),
  }
}
