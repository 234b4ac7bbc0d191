import { keyMatcher } from '../formats/keys.ts'
import { readTranscripts } from '../formats/transcripts.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import type { Correction } from '../schema/run/corrections.ts'
import type { SetName } from '../schema/utterance-id.ts'
import { skipCauseIn } from './corrections/apply.ts'
import { correctionFinder, readCorrections } from './corrections/file.ts'
import { openIdentities } from './identities.ts'

/** Keys are those of the feature list, and words are as typed. */
export interface Transcripts {
  /** Each utterance's words; none for one that the corrections leave out. */
  readonly all: readonly (readonly string[])[]
  /** Undefined if the utterance has no transcript, or the corrections leave it out. */
  wordsOf(key: string): readonly string[] | undefined
  correctionOf(key: string): Correction | undefined
}

/** One set's transcripts, as the user has corrected them. `corpus` is as the reader gets it. */
export function openTranscripts(corpus: CorpusConfig, set: SetName = 'train'): Transcripts {
  const file = (set === 'dev' && corpus.devTranscripts) || corpus.transcripts
  const transcripts = file ? readTranscripts(file) : []
  const indexOf = keyMatcher(transcripts.map(({ key }) => key))
  const corrections = readCorrections(corpus.corrections)
  const idOf = corrections.length > 0 ? openIdentities(corpus, set) : undefined
  const find = correctionFinder(corrections)
  const correctionOf = (key: string): Correction | undefined => idOf && find(idOf(key))
  const wordsOf = (key: string): readonly string[] | undefined => {
    const correction = correctionOf(key)
    return skipCauseIn(correction) ? undefined : (correction?.words ?? transcripts[indexOf(key) ?? -1]?.words)
  }
  return { all: transcripts.map(({ key }) => wordsOf(key) ?? []), wordsOf, correctionOf }
}
