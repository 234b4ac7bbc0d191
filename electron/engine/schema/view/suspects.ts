// Utterances whose transcripts or alignments may be wrong.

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
  /** How far the utterance lies from the rest of its corpus; ordinary ones score below 2. */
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
