import type { AcousticModel } from '../acoustic/acoustic-model.ts'
import type { Lexicon } from '../text/lexicon.ts'
import type { DecodingConfig, DecodingWeights } from '../schema/job/search.ts'

/** A MODEL of the command line: an acoustic model, and what it knows of words. */
export interface SpeechModel<Acoustic extends AcousticModel = AcousticModel> {
  /** The stage of a run, or the name of a file. */
  readonly name: string
  /** Dispose of it when done. */
  readonly acoustic: Acoustic
  /** Read only if it is needed and the user gives no other, as is `trainingTranscripts`. */
  readonly lexicon?: () => Lexicon
  /** An ARPA file. */
  readonly lm?: string
  /** With no language model, words are as likely as they were in these. */
  readonly trainingTranscripts?: () => readonly (readonly string[])[]
  readonly decoding: DecodingConfig
  /** Where tuning starts. */
  readonly startWeights: DecodingWeights
  /** The scale of the priors that CTC was trained with, which suits greedy decoding. Default: 0. */
  readonly greedyPriorScale?: number
  readonly tunedWeights?: DecodingWeights
  /** What the user should know of how it was opened. */
  readonly notes?: readonly string[]
}
