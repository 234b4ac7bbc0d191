// Pronunciation dictionaries as Kaldi, CMU, HTK and the Montreal aligner write them, a pronunciation a line:
//   word[(n)] [[output symbol]] [probability...] phone... [# comment]
// Lines that start with ;;; are comments. Probabilities are read past: pronunciations are equally likely.
import { InputError } from '../../schema/errors.ts'
import { expected, isDecimal, readLines, splitWords } from '../io/text.ts'

export type Pronunciation = readonly string[]

export interface Lexicon {
  /** Each word's distinct pronunciations, in the file's order. */
  readonly entries: ReadonlyMap<string, readonly Pronunciation[]>
  /** Sorted. */
  readonly phones: readonly string[]
  /** The entry for a word: itself or, where only one fits, the word in another case; failing that, less its punctuation. */
  spellingOf(word: string): string | undefined
  pronunciationsOf(word: string): readonly Pronunciation[] | undefined
}

export function foldCase(word: string): string {
  return word.toUpperCase().toLowerCase().normalize('NFC')
}

/** Gives a search for a word's spelling among `words`: itself, or the only one that differs by case alone. */
export function spellingMatcher(words: Iterable<string>): (word: string) => string | undefined {
  const exact = new Set(words)
  const byFolded = new Map<string, string | undefined>()
  for (const word of exact) byFolded.set(foldCase(word), byFolded.has(foldCase(word)) ? undefined : word)
  return (word) => (exact.has(word) ? word : byFolded.get(foldCase(word)))
}

/** Brackets are left alone: they mark noises and fragments, which are not the words inside them. */
const openingMarks = /^["'“”„‘«»‹›¿¡…]+/u
const closingMarks = new Set('"\'“”‘«»‹›.,;:!?…。、，！？؟،।')
const mostClosingMarks = 8

/** The word with ever less of a sentence's punctuation around it, so that `Mr.,` finds `Mr.` before `Mr`. */
function unpunctuatedForms(word: string): string[] {
  const forms = [word.replaceAll('’', "'")]
  for (let form = forms[0]; closingMarks.has(form.slice(-1)) && forms.length <= mostClosingMarks;)
    forms.push((form = form.slice(0, -1)))
  return [...forms, ...forms.map((form) => form.replace(openingMarks, ''))]
}

/** Whether a transcript's word and a lexicon's, in either order, differ at most in case and punctuation. */
export function isSameWord(a: string, b: string): boolean {
  const finds = (word: string, entry: string): boolean =>
    unpunctuatedForms(foldCase(word)).includes(foldCase(entry))
  return a === b || finds(a, b) || finds(b, a)
}

export function lexiconOf(pronunciations: Iterable<readonly [word: string, phones: Pronunciation]>): Lexicon {
  const entries = new Map<string, Pronunciation[]>()
  for (const [word, phones] of pronunciations) {
    const known = entries.get(word) ?? []
    if (!known.some((other) => other.join(' ') === phones.join(' '))) entries.set(word, [...known, phones])
  }
  const match = spellingMatcher(entries.keys())
  const spellingOf = (word: string): string | undefined =>
    match(word) ?? unpunctuatedForms(word).map(match).find(Boolean)
  return {
    entries,
    phones: [...new Set([...entries.values()].flat(2))].sort(),
    spellingOf,
    pronunciationsOf: (word) => entries.get(spellingOf(word) ?? word),
  }
}

export function readLexicon(file: string): Lexicon {
  const rows = [...readLines(file)]
    .filter(({ text }) => !text.startsWith(';;;'))
    .map((line) => ({ line, fields: splitWords(line.text.replace(/[ \t]#[ \t].*/, '')) }))
    .filter(({ fields }) => fields.length > 0)
  if (rows.length === 0) {
    throw new InputError('the lexicon is empty. Give a word and its phones on each line.', { file })
  }
  // A whole number can be a phone, as in X-SAMPA, so it is a probability only where every line has one.
  const allWeighted = rows.every(
    ({ fields }) => fields.length > 2 && isDecimal(fields[1]) && Number(fields[1]) <= 1,
  )
  return lexiconOf(
    rows.map(({ line, fields: [word, ...phones] }) => {
      if (phones.length > 1 && /^\[.*\]$/.test(phones[0])) phones.shift()
      if (allWeighted) phones.shift()
      while (/^\d*\.\d+$/.test(phones[0] ?? '')) phones.shift()
      if (phones.length === 0) throw expected('a word and its phones', line.text, line)
      return [word.replace(/(?<=.)\(\d+\)$/, ''), phones] as const
    }),
  )
}

/** The words that `lexicon` lacks, most frequent first. */
export function missingWords(
  lexicon: Lexicon,
  transcripts: Iterable<readonly string[]>,
): { word: string; count: number }[] {
  const counts = new Map<string, number>()
  for (const words of transcripts) {
    for (const word of words)
      if (!lexicon.pronunciationsOf(word)) counts.set(word, (counts.get(word) ?? 0) + 1)
  }
  return Array.from(counts, ([word, count]) => ({ word, count })).sort((a, b) => b.count - a.count)
}
