// What aligning, decoding, rehearing and writing ask of any model: ours, or one that was trained elsewhere.
import type { CorpusListing } from '../corpus/layouts/layout.ts'
import type { PreparedUtterance } from '../corpus/prepared/feature-index.ts'
import type { FloatMatrix, Matrix } from '../formats/matrix.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import type { Lexicon } from '../text/lexicon.ts'
import type { HmmModel } from '../hmm/model.ts'
import type { FrameClock } from '../schema/frame-clock.ts'
import type { Speller } from '../text/speller.ts'
import type { CtcInventory } from '../text/tokens.ts'

/** What a model's classes stand for. */
export type ModelUnits =
  | { readonly kind: 'ctc'; readonly tokens: CtcInventory }
  | {
      readonly kind: 'hmm'
      /**
       * Which frames a state takes. HMMs that came from an alignment step at the rate of the features, so the rows of a
       * subsampling network are repeated for them; those of lattice-free MMI step at the network's own rate.
       */
      readonly stepsBy: 'features' | 'outputs'
      readonly hmm: HmmModel
      spellerFor(lexicon: Lexicon): Speller
    }
  /** Frame labels from another toolkit, which alone knows how they make words. */
  | { readonly kind: 'states' }

/** A model's output for one utterance. It is kept apart from the priors so that tuning can try several scales. */
export interface Heard {
  readonly key: string
  /** Of the features. */
  readonly frames: number
  /** [output frames, classes], natural logs, not necessarily normalised. */
  readonly logits: Matrix
}

export interface HeardRecording extends Heard {
  readonly source: PreparedUtterance
}

/** A corpus of recordings on its way through a model. */
export interface Hearing {
  /** A few utterances at a time, in the corpus's order. It can be read once. */
  readonly batches: AsyncIterable<HeardRecording[]>
  /** Complete once `batches` has been read. */
  readonly skipped: readonly SkippedUtterance[]
  readonly notes: readonly string[]
}

export interface AcousticModel {
  readonly classNames: readonly string[]
  readonly units: ModelUnits
  /** Of the rows that `scoresOf` gives, from the start of the utterance. */
  readonly clock: FrameClock
  /** By class. Absent if the outputs are likelihoods already. */
  readonly logPriors?: Float64Array
  /**
   * `data` is a corpus in any layout. `onProgress` gets the share done, and may throw to stop the work. `listing` has
   * the utterances, if not all of the corpus's are wanted as they stand.
   */
  hearCorpus(data: string, onProgress?: (share: number) => void, listing?: CorpusListing): Promise<Hearing>
  /** [frames, classes] for a search: the logits less `priorScale` times the log priors, if the model has any. */
  scoresOf(heard: Heard, priorScale: number): FloatMatrix
  dispose(): void
}
