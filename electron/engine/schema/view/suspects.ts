// Utterances whose transcripts or alignments may be wrong.
import type { SetName } from '../utterance-id.ts'
import type { AudioSource } from './sound.ts'

/** From this score up, an utterance stands out from its corpus. */
export const leastSuspectScore = 3

/** Words that the model would put in place of some of a transcript's. */
export interface WordEdit {
  /** Of the transcript: it lacks words, has some that were not said, or has others. */
  readonly kind: 'missing' | 'extra' | 'wrong'
  /** How many of the transcript's words come before. */
  readonly at: number
  readonly written: readonly string[]
  readonly heard: readonly string[]
  /** Seconds from the start of the utterance. */
  readonly start: number
  readonly end: number
}

export interface Suspect {
  /** The user's own. */
  readonly key: string
  /** How far the utterance lies from the rest of its corpus; most score below 1. */
  readonly score: number
  readonly standsOut: boolean
  readonly reasons: readonly string[]
  /** The surest first. */
  readonly edits?: readonly WordEdit[]
  /** The transcript as it was typed, with those edits made. */
  readonly proposal?: string
}

export interface Ranking<Entry extends Suspect = Suspect> {
  /** Most suspect first. */
  readonly utterances: readonly Entry[]
  /** Why the order says little, such as a model that is too weak to tell. */
  readonly caveat?: string
}

export interface SpokenSuspect extends Suspect {
  /** As typed. */
  readonly transcript: string
  readonly seconds: number
  readonly audio: AudioSource
}

export interface CorpusRanking extends Ranking<SpokenSuspect> {
  /** The corpus's folder or manifest. */
  readonly data: string
  /** What it was read as, which picks among a folder's manifests. */
  readonly set?: SetName
  /** The run that trained on it, whose corrections are therefore the corpus's. */
  readonly run?: string
  /** Those that could not be ranked. */
  readonly skipped: readonly { readonly key: string; readonly reason: string }[]
  readonly notes: readonly string[]
}

/** What the user has decided about an utterance. */
export interface Decision {
  readonly excluded?: boolean
  readonly words?: readonly string[]
}

/** Whether a threshold applies to the utterance: not once the user has corrected it, or ruled on it. */
export function isUndecided(decision: Decision | undefined): boolean {
  return decision?.excluded === undefined && decision?.words === undefined
}

/** By key, an utterance's new transcript, or null to leave it out. `dropped` are the suspects that are to go. */
export function cleaningEdits(
  dropped: readonly Suspect[],
  decisions: ReadonlyMap<string, Decision>,
): Map<string, string | null> {
  const edits = new Map<string, string | null>(dropped.map(({ key }) => [key, null]))
  for (const [key, { excluded, words }] of decisions) {
    if (excluded || words?.length === 0) edits.set(key, null)
    else if (words) edits.set(key, words.join(' '))
  }
  return edits
}
