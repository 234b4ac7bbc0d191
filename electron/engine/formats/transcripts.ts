// Word sequences by key: Kaldi's `text` (a key and its words on each line), or an MLF.
import { mlfEntries } from './htk/mlf.ts'
import { joinLines, readLines, splitFields } from './io/text.ts'
import { writeFileAtomically } from './io/write.ts'
import { uniqueKeys } from './keys.ts'

export interface Transcript {
  readonly key: string
  readonly words: readonly string[]
  readonly line: number
}

function isMlf(file: string): boolean {
  const [first] = readLines(file)
  return first?.text === '#!MLF!#'
}

/** From an alignment with word marks, gives the words; from any other MLF, the labels. */
export function readTranscripts(file: string): Transcript[] {
  if (isMlf(file)) {
    return Array.from(mlfEntries(file, { exactTimes: true }), ({ key, line, segments }) => {
      const marked = segments.flatMap(({ word }) => word ?? [])
      return { key, line, words: marked.length > 0 ? marked : segments.map(({ name }) => name) }
    })
  }
  const requireUnique = uniqueKeys()
  return Array.from(readLines(file), (line) => {
    const [key, ...words] = splitFields(line.text)
    requireUnique(key, line)
    return { key, words, line: line.line }
  })
}

export function writeTranscripts(file: string, transcripts: Iterable<Omit<Transcript, 'line'>>): void {
  writeFileAtomically(file, joinLines(Array.from(transcripts, ({ key, words }) => [key, ...words].join(' '))))
}
