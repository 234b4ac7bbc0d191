import { countOf } from '../../schema/quantities.ts'
import { type Lexicon, type UnlistedWord, unlistedWords } from '../../text/lexicon.ts'
import { readWords } from '../../text/transcript.ts'
import { oneCopyEach, type PreparedFeatures } from './feature-index.ts'

const mostShown = 8

/** The transcripts' words that the lexicon lacks, most frequent first. */
export function unlistedWordsIn(prepared: PreparedFeatures, lexicon: Lexicon): UnlistedWord[] {
  return unlistedWords(
    lexicon,
    oneCopyEach(prepared).map(({ words = [] }) => readWords(words, lexicon)),
  )
}

/** A note on a list that is not empty. `where` says where all of it is, should it be too long to show. */
export function describeUnlisted(words: readonly UnlistedWord[], where: string): string {
  const guessed = words.filter(({ source }) => source === 'guessed').length
  const fates = [
    { count: guessed, fate: 'guessed from the spelling' },
    { count: words.length - guessed, fate: 'taken for spoken noise' },
  ].filter(({ count }) => count > 0)
  const told = fates.map(({ count, fate }) => (fates.length > 1 ? `${count} ${fate}` : fate))
  const shown = words.slice(0, mostShown).map(({ word, count }) => `${word} (${count})`)
  const ending = words.length > mostShown ? `, ... All are ${where}.` : '.'
  return `${countOf(words.length, 'word')} missing from the lexicon, ${told.join(' and ')}: ${shown.join(', ')}${ending}`
}
