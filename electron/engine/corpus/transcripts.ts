import { keyMatcher } from '../formats/keys.ts'
import { readTranscripts } from '../formats/transcripts.ts'
import { readCorrections } from './corrections.ts'
import { originalKey } from '../schema/run/corrections.ts'

export interface Transcripts {
  /** Each utterance's words. */
  readonly all: readonly (readonly string[])[]
  wordsOf(key: string): readonly string[] | undefined
}

/** With the transcripts that the user has corrected. */
export function openTranscripts(file: string | undefined, correctionsFile?: string): Transcripts {
  const corrected = new Map(readCorrections(correctionsFile).map(({ key, words }) => [key, words]))
  const transcripts = file ? readTranscripts(file) : []
  const all = transcripts.map(
    ({ key, words }) => corrected.get(key) ?? corrected.get(originalKey(key)) ?? words,
  )
  const indexOf = keyMatcher(transcripts.map(({ key }) => key))
  return { all, wordsOf: (key) => all[indexOf(key) ?? -1] }
}
