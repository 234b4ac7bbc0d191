// A stage's word errors on dev, as the window shows them.
import type { ErrorRate, UtteranceErrors, WordPair } from '../job/search.ts'
import type { AudioSource } from './sound.ts'

export type { WordPair }

/** Its key is the user's own. */
export interface ShownErrors extends UtteranceErrors {
  readonly alignment: WordPair[]
  readonly speaker: string
  /** Absent, like its length, if there is no recording to play. */
  readonly audio?: AudioSource
  readonly seconds: number
}

export interface WordErrors {
  readonly errorRate: ErrorRate
  readonly utterances: readonly ShownErrors[]
}
