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

/** A note on a list that is not empty. `where` says where all of it is. */
export function describeUnlisted(words: readonly UnlistedWord[], where: string): string {
  const guessed = words.filter(({ source }) => source === 'guessed').length
  const shown = words.slice(0, mostShown).map(({ word, count }) => `${word} (${count})`)
  return (
    `${countOf(words.length, 'word')} missing from the lexicon, ${guessed} guessed from the spelling and ` +
    `${words.length - guessed} taken for spoken noise: ${shown.join(', ')}${words.length > mostShown ? ', ...' : '.'} ` +
    `All are ${where}.`
  )
}
