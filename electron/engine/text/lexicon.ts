// How words are said: as the lexicon lists them, else as their spelling suggests, else as spoken noise.
import { fileIdentity, withSource } from '../formats/io/bytes.ts'
import { declaredEncoding } from '../formats/io/encoding.ts'
import { type LexiconLine, readLexiconLines } from '../formats/speech/lexicon-file.ts'
import { cachedGraphones, type Graphones, isSpelt } from './spelling/graphones.ts'
import { SpellingModel } from './spelling/spelling-model.ts'
import { wordsToCompare } from './transcript.ts'

export type Pronunciation = readonly string[]

export interface Variant {
  readonly phones: Pronunciation
  /** Natural log, against the word's likeliest variant, which has 0. */
  readonly logProb: number
}

export interface Pronounced {
  readonly source: 'listed' | 'guessed' | 'noise'
  /** Likeliest first, and never empty. */
  readonly variants: readonly Variant[]
}

export interface Lexicon {
  /** Of the file that it was read from, as it then was. */
  readonly identity?: string
  /** Each word's distinct pronunciations, likeliest first and otherwise in the file's order. */
  readonly entries: ReadonlyMap<string, readonly Pronunciation[]>
  /** Those of the entries, sorted. */
  readonly phones: readonly string[]
  /** What stands for a word that cannot be spelt: the entry of `<unk>`, else `spn`, which `phones` may lack. */
  readonly noisePhones: Pronunciation
  /** The entry for a word: itself or, where only one fits, the word in another case or with another apostrophe. */
  spellingOf(word: string): string | undefined
  /** Of a listed word. */
  pronunciationsOf(word: string): readonly Pronunciation[] | undefined
  /** Of any word. The first guess learns the spelling model, or loads it. */
  pronounce(word: string): Pronounced
  /** What the spelling model says, whether or not the word is listed. Empty if it cannot be spelt. */
  guess(word: string): readonly Variant[]
  /** All that the spelling model has learnt. */
  graphones(): Graphones
}

export function foldCase(word: string): string {
  return word.toUpperCase().toLowerCase().normalize('NFC')
}

const looseForm = (word: string): string =>
  /^[\w'.-]*$/.test(word) ? word.toLowerCase() : foldCase(word).replace(/[’‘ʼ`´′]/g, "'")

/** Gives a search among `words` for the word itself, or else for all that differ by case or apostrophe alone. */
function lookalikesAmong(
  words: Pick<ReadonlySet<string>, 'has' | 'keys'>,
): (word: string) => readonly string[] {
  // In most lexicons nearly every word is its own loose form. Those are left out, unless a lookalike came before.
  let byLooseForm: Map<string, string[]> | undefined
  const index = (): Map<string, string[]> => {
    const others = new Map<string, string[]>()
    for (const other of words.keys()) {
      const form = looseForm(other)
      if (form !== other || others.has(form)) append(others, form, other)
    }
    return others
  }
  return (word) => {
    if (words.has(word)) return [word]
    const form = looseForm(word)
    const others = (byLooseForm ??= index()).get(form) ?? []
    return words.has(form) && looseForm(form) === form && !others.includes(form) ? [form, ...others] : others
  }
}

function append<Item>(lists: Map<string, Item[]>, key: string, item: Item): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item])
}

const onlyOne = (words: readonly string[]): string | undefined => (words.length === 1 ? words[0] : undefined)

/** Gives a search for a word's spelling among `words`: itself, or the only one that differs by case or apostrophe. */
export function spellingMatcher(words: Iterable<string>): (word: string) => string | undefined {
  const lookalikesOf = lookalikesAmong(new Set(words))
  return (word) => onlyOne(lookalikesOf(word))
}

/** Whether two words differ at most in case and punctuation. */
export function isSameWord(a: string, b: string): boolean {
  const [first, second] = [a, b].map((word) => wordsToCompare(word).join(' ') || foldCase(word))
  return first === second
}

/** Distinct, likeliest first, and weighed against the likeliest. */
function ranked(variants: Variant[]): Variant[] {
  if (variants.length === 1) return variants[0].logProb === 0 ? variants : [{ ...variants[0], logProb: 0 }]
  const distinct = new Map<string, Variant>()
  for (const { phones, logProb } of variants.sort((a, b) => b.logProb - a.logProb)) {
    const said = phones.join(' ')
    if (!distinct.has(said)) distinct.set(said, { phones, logProb: logProb - variants[0].logProb })
  }
  return [...distinct.values()]
}

/** Without `learnt`, spelling is learnt from `lines` when a word first needs it. */
export function lexiconOf(lines: Iterable<LexiconLine>, learnt?: Graphones): Lexicon {
  const listed = new Map<string, Variant[]>()
  const phoneSet = new Set<string>()
  for (const [word, phones, logProb = 0] of lines) {
    append(listed, word, { phones, logProb })
    for (const phone of phones) phoneSet.add(phone)
  }
  listed.forEach((variants, word) => {
    const best = ranked(variants)
    if (best !== variants) listed.set(word, best)
  })
  const phonesOf = (word: string): Pronunciation[] | undefined =>
    listed.get(word)?.map(({ phones }) => phones)
  let madeEntries: Lexicon['entries'] | undefined
  const entries = (): Lexicon['entries'] =>
    (madeEntries ??= new Map(Array.from(listed.keys(), (word) => [word, phonesOf(word) ?? []])))
  const lookalikesOf = lookalikesAmong(listed)
  const spellingOf = (word: string): string | undefined => onlyOne(lookalikesOf(word))
  const noisePhones = (phonesOf('<unk>') ?? phonesOf('<UNK>'))?.[0] ?? [phoneSet.has('SPN') ? 'SPN' : 'spn']

  const graphones = (): Graphones => (learnt ??= cachedGraphones(entries()))
  let model: SpellingModel | undefined
  const guesses = new Map<string, readonly Variant[]>()
  const guess = (word: string): readonly Variant[] => {
    if (!isSpelt(word)) return []
    const variants = guesses.get(word) ?? (model ??= new SpellingModel(graphones())).guess(word)
    guesses.set(word, variants)
    return variants
  }
  const pronounce = (word: string): Pronounced => {
    // "Us" may be either of "us" and "US".
    const known = lookalikesOf(word).flatMap((spelling) => listed.get(spelling) ?? [])
    if (known.length > 0) return { source: 'listed', variants: ranked(known) }
    const variants = guess(word)
    if (variants.length > 0) return { source: 'guessed', variants }
    return { source: 'noise', variants: [{ phones: noisePhones, logProb: 0 }] }
  }
  const pronunciationsOf = (word: string): Pronunciation[] | undefined => phonesOf(spellingOf(word) ?? word)
  return {
    get entries() {
      return entries()
    },
    phones: [...phoneSet].sort(),
    noisePhones,
    spellingOf,
    pronunciationsOf,
    pronounce,
    guess,
    graphones,
  }
}

let lastRead: Lexicon | undefined

/** Every stage of a job asks for the lexicon, so the last one is kept, with its spelling model, until the file changes. */
export function readLexicon(file: string): Lexicon {
  const identity = withSource(file, () => fileIdentity(file) + declaredEncoding(file))
  if (lastRead?.identity !== identity)
    lastRead = Object.assign(lexiconOf(readLexiconLines(file)), { identity })
  return lastRead
}

export interface UnlistedWord {
  readonly word: string
  readonly count: number
  readonly source: 'guessed' | 'noise'
  /** The likeliest. */
  readonly phones: Pronunciation
}

/** The words that `lexicon` lacks, with what stands for each, most frequent first. */
export function unlistedWords(lexicon: Lexicon, transcripts: Iterable<readonly string[]>): UnlistedWord[] {
  const counts = new Map<string, number>()
  for (const words of transcripts) for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1)
  return [...counts]
    .flatMap(([word, count]) => {
      const { source, variants } = lexicon.pronounce(word)
      return source === 'listed' ? [] : [{ word, count, source, phones: variants[0].phones }]
    })
    .sort((a, b) => b.count - a.count)
}
