// How words become a CTC model's labels: the same for training, scoring, aligning and decoding.
import { type Lexicon, spellingMatcher } from './lexicon.ts'
import { type Skipped, skipped } from '../schema/outcome.ts'
import { type PieceEdge, type PieceSet, piecesOfList, sentencePieceCutter, wordStartMark } from './pieces.ts'
import type { CtcInventory } from './tokens.ts'
import { isNoiseMark, readWords, type Vocabulary } from './transcript.ts'

/** Of the ways to cut a word into pieces, a search is given this many where the tokeniser is unknown. */
const mostCuts = 8

export interface SpeltTarget {
  /** As they were read from what was typed. */
  readonly words: readonly string[]
  readonly labels: Int32Array
  /** For each label, an index into `words`; -1 for a separator. */
  readonly wordOfLabel: Int32Array
}

/** Every way to spell a word: the paths from 0 to `length` over `edges`, which are in the order of their ends. */
export interface SpellingLattice {
  readonly length: number
  readonly edges: readonly PieceEdge[]
}

/** Picks a path through each word's lattice, and gives its labels. */
export type SpellingChooser = (lattices: readonly SpellingLattice[]) => number[][] | undefined

/** Gives text in the case of the tokens, if they have only one. */
function caseFitter(names: Iterable<string>): (text: string) => string {
  const letters = [...names].filter((name) => !isNoiseMark(name)).join('')
  const [hasLower, hasUpper] = [/\p{Ll}/u.test(letters), /\p{Lu}/u.test(letters)]
  if (hasLower === hasUpper) return (text) => text
  return (text) => (hasLower ? text.toLowerCase() : text.toUpperCase()).normalize('NFC')
}

export class TokenSpeller {
  private readonly ids: ReadonlyMap<string, number>
  private readonly nameOf: (token: string) => string | undefined
  private readonly inCase: (text: string) => string
  private readonly pieces: PieceSet | undefined
  private readonly cutAsTrained: ((word: string) => number[]) | undefined
  private readonly vocabulary: Vocabulary | undefined
  private readonly spelt = new Map<string, number[][]>()

  /** Phones need `lexicon`. If `verbatim`, each field of a transcript is a word, and no pronunciation is guessed. */
  constructor(
    readonly tokens: CtcInventory,
    private readonly lexicon?: Lexicon,
    private readonly verbatim = false,
  ) {
    const { classNames, blank, unit, sentencePiece } = tokens
    const ids = (this.ids = new Map(
      classNames.flatMap((name, id) => (id === blank ? [] : [[name, id] as const])),
    ))
    this.nameOf = spellingMatcher(ids.keys())
    this.inCase = caseFitter(ids.keys())
    this.pieces = unit === 'pieces' ? piecesOfList(ids) : undefined
    if (this.pieces && sentencePiece) {
      const cut = sentencePieceCutter(sentencePiece)
      // By name, since a blank that was put in among the pieces moves their numbers.
      this.cutAsTrained = (word) => cut(word).map((piece) => ids.get(sentencePiece.pieces[piece]?.text) ?? -1)
    }
    this.vocabulary = this.vocabularyOfTokens()
  }

  /** The labels of each way to spell a word, likeliest first. Empty if there is none. */
  spellingsOf(word: string): readonly (readonly number[])[] {
    const known =
      this.spelt.get(word) ?? this.spellAnew(word).filter((labels) => labels.every((id) => id >= 0))
    this.spelt.set(word, known)
    return known
  }

  /** `choose` is asked where words can be cut into pieces in several ways; without it, each takes its likeliest. */
  targetOf(typed: readonly string[], choose?: SpellingChooser): SpeltTarget | Skipped {
    const given = this.asGivenPieces(typed)
    if (given) return given
    const { noise } = this
    const isNoise = (word: string): boolean =>
      !this.verbatim && this.spellingsOf(word).length === 0 && this.isSpokenNoise(word)
    // A noise that has no token is left to the blanks.
    const words = this.wordsIn(typed).filter((word) => noise !== undefined || !isNoise(word))
    const unspelt = words.find((word) => this.spellingsOf(word).length === 0 && !isNoise(word))
    if (unspelt !== undefined) return this.whyUnspelt(unspelt)
    const { pieces } = this
    const chosen =
      pieces && !this.cutAsTrained ? choose?.(words.map((word) => this.latticeOf(word, pieces))) : undefined
    const [labels, wordOfLabel]: number[][] = [[], []]
    const { separator } = this.tokens
    words.forEach((word, number) => {
      if (number > 0 && separator !== null) wordOfLabel[labels.push(separator) - 1] = -1
      for (const label of chosen?.[number] ?? this.spellingsOf(word)[0] ?? [noise])
        wordOfLabel[labels.push(label) - 1] = number
    })
    return { words, labels: Int32Array.from(labels), wordOfLabel: Int32Array.from(wordOfLabel) }
  }

  /** The words that a user's own labels spell. Phones spell none that could be known, and count as one each. */
  targetOfLabels(labels: readonly number[]): SpeltTarget {
    const { classNames, separator, unit } = this.tokens
    const words: string[] = []
    const wordOfLabel = Int32Array.from(labels, (label, at) => {
      if (label === separator) return -1
      const name = classNames[label] ?? ''
      const isJoined = unit === 'characters' || unit === 'pieces'
      if (!isJoined || at === 0 || labels[at - 1] === separator || name.startsWith(wordStartMark))
        words.push('')
      words[words.length - 1] += name.replace(wordStartMark, '')
      return words.length - 1
    })
    return { words, labels: Int32Array.from(labels), wordOfLabel }
  }

  /** The phone for a word that has no pronunciation, if the model has one. */
  get noise(): number | undefined {
    return this.tokens.unit === 'phones' ? this.ids.get(this.lexicon?.noisePhones[0] ?? '') : undefined
  }

  private wordsIn(typed: readonly string[]): readonly string[] {
    if (!this.verbatim) return readWords(typed, this.vocabulary)
    // A lexicon finds a word through the punctuation around it.
    return typed.map((field) =>
      !this.lexicon || this.lexicon.spellingOf(field)
        ? field
        : readWords(field, this.lexicon).join(' ') || field,
    )
  }

  private isSpokenNoise(word: string): boolean {
    return this.tokens.unit === 'phones'
      ? this.lexicon?.pronounce(word).source === 'noise'
      : isNoiseMark(word)
  }

  private idOf(token: string): number {
    return this.ids.get(this.nameOf(token) ?? token) ?? -1
  }

  private charactersOf(word: string): string[] {
    return [...(this.pieces ? wordStartMark : ''), ...this.inCase(word)]
  }

  private spellAnew(word: string): number[][] {
    const { unit } = this.tokens
    if (unit === 'phones') {
      const { source, variants = [] } = this.lexicon?.pronounce(word) ?? {}
      return source === 'noise' || (this.verbatim && source !== 'listed')
        ? []
        : variants.map(({ phones }) => phones.map((phone) => this.idOf(phone)))
    }
    if (unit === 'words' || (isNoiseMark(word) && !this.verbatim)) return [[this.idOf(word)]]
    if (this.cutAsTrained) return [this.cutAsTrained(this.inCase(word))]
    const characters = this.charactersOf(word)
    if (!this.pieces) return [characters.map((character) => this.idOf(character))]
    // The list does not say whether a unigram model or byte pair encoding made it.
    const merged = this.pieces.merged(characters)
    const cuts = this.pieces.bestCuts(characters, mostCuts)
    return merged && !cuts.some((cut) => cut.join() === merged.join()) ? [...cuts, merged] : cuts
  }

  private latticeOf(word: string, pieces: PieceSet): SpellingLattice {
    if (isNoiseMark(word)) return { length: 1, edges: [{ from: 0, to: 1, id: this.idOf(word) }] }
    const characters = this.charactersOf(word)
    return { length: characters.length, edges: pieces.edgesIn(characters) }
  }

  /** A transcript that is already cut into pieces is taken at its word. */
  private asGivenPieces(typed: readonly string[]): SpeltTarget | Skipped | undefined {
    if (!this.pieces || !typed.some((field) => field.includes(wordStartMark))) return undefined
    const stray = typed.find((field) => this.idOf(field) < 0)
    if (stray !== undefined) return skipped({ kind: 'unknownToken', token: stray })
    return this.targetOfLabels(typed.map((field) => this.idOf(field)))
  }

  private whyUnspelt(word: string): Skipped {
    const { unit } = this.tokens
    const tokens =
      unit === 'phones'
        ? this.lexicon?.pronounce(word).variants[0].phones
        : unit === 'words'
          ? [word]
          : [...this.inCase(word)]
    if (!tokens || (unit === 'phones' && !this.lexicon?.spellingOf(word)))
      return skipped({ kind: 'unknownWord', word })
    return skipped({ kind: 'unknownToken', token: tokens.find((token) => this.idOf(token) < 0) ?? word })
  }

  /** Punctuation is a target only for a model that has tokens for it. */
  private vocabularyOfTokens(): Vocabulary | undefined {
    const { unit, separator } = this.tokens
    if (unit === 'phones') return this.lexicon
    if (unit === 'words') return { spellingOf: this.nameOf, listsClasses: true }
    const spelling = [...this.ids].flatMap(([name, id]) =>
      id === separator || isNoiseMark(name) ? [] : [...name],
    )
    if (!spelling.some((character) => character !== "'" && /\p{P}/u.test(character))) return undefined
    const known = spellingMatcher(spelling)
    const spellingOf = (word: string): string | undefined =>
      [...this.inCase(word)].every((character) => known(character) !== undefined) ? word : undefined
    return { spellingOf, listsClasses: true }
  }
}
