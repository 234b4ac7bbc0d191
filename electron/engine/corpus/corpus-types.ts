// What a corpus is asked for, and what it says of itself. All of it is plain data.
import type { z } from 'zod'
import type { Acceptor } from '../backend/acceptor-kernels.ts'
import type { SegmentLattice, UnitTable } from '../backend/sequence-kernels.ts'
import type { Matrix } from '../formats/matrix.ts'
import type { CorpusConfig, TargetUnit } from '../schema/job/corpus.ts'
import type { ReaderConfig } from '../schema/job/reader.ts'
import type { Explained } from '../schema/skip-cause.ts'
import type { SetName } from '../schema/utterance-id.ts'

/** What must be known of an utterance besides its features. `lattices` includes frame labels. */
export type CorpusNeeds = 'nothing' | 'frame-labels' | 'lattices' | 'ctc-transcripts' | 'ctc-frame-labels'

export interface CorpusRequest {
  readonly corpus: CorpusConfig
  readonly reader: ReaderConfig
  readonly needs: CorpusNeeds
  /** Default: `train`. */
  readonly set?: SetName
  /** The model gives ceil(frames / subsampling) output frames. Default: 1. */
  readonly subsampling?: number
  /** The class of CTC's blank. Default: a class named as one, such as `<blank>`, or else an extra last class. */
  readonly blank?: number
  /** Whether `reader.maxUtteranceFrames` applies. Default: no. */
  readonly wholeUtterances?: boolean
  /** Classes to use in place of the corpus's own: a training set's, for held-out data. */
  readonly labelStreams?: readonly LabelStream[]
}

/** A request as a user writes it, with defaults left out. */
export interface CorpusOptions extends Omit<CorpusRequest, 'corpus' | 'reader'> {
  readonly corpus: z.input<typeof CorpusConfig>
  readonly reader?: z.input<typeof ReaderConfig>
}

export interface InputStream {
  readonly name: string
  /** After context stacking. */
  readonly dim: number
  /** As stored. */
  readonly frameDim: number
  readonly context: readonly [before: number, after: number]
  readonly expandToUtterance: boolean
}

export interface CtcTokens {
  readonly blank: number
  readonly unit: TargetUnit | 'states'
  /** The class that stands between words, if there is one. */
  readonly separator: number | null
}

export interface LabelStream {
  readonly name: string
  readonly count: number
  /** By class id; for CTC, with the blank. */
  readonly classNames: readonly string[]
  /** Of this task's loss. 1 for the first stream. */
  readonly weight: number
  /** [count, target size] of 0 and 1, from a label-to-target map. */
  readonly targets?: Matrix
  readonly ctc?: CtcTokens
}

export interface HmmData {
  readonly convention: 'cntk' | 'kaldi'
  readonly units: UnitTable
  readonly unitNames: readonly string[]
  readonly senoneCount: number
}

export interface UtteranceInfo {
  readonly key: string
  /** After trimming, before subsampling. */
  readonly frames: number
}

export interface SkippedUtterance extends Explained {
  readonly key: string
  readonly frames?: number
  /** As typed, where a recording with a transcript could not be used: they still count in an error rate. */
  readonly words?: readonly string[]
}

export interface CtcTarget {
  readonly labels: Int32Array
  /** From frame labels: the input frame at which each label starts. */
  readonly starts?: Int32Array
  /** From transcripts: which of the utterance's words each label belongs to; -1 for a separator. */
  readonly wordOfLabel?: Int32Array
}

/** Lattice-free MMI's: the reference's paths, and all paths. */
export interface GraphPair {
  readonly numerator: Acceptor
  readonly denominator: Acceptor
}

/** What the sequence criteria need of one utterance. Each part is there if the request needs it. */
export interface Supervision {
  readonly target?: CtcTarget
  /** The first label stream's class (senone) in each frame. */
  readonly reference?: Int32Array
  /** [phones, 3]: unit, first frame, frames. With lattices, where the labels mark units. */
  readonly referencePhones?: Int32Array
  /** The unit of each frame, likewise. */
  readonly referenceUnits?: Int32Array
  readonly lattice?: SegmentLattice
  /** Given with scores from elsewhere. A stage makes its own from `reference`. */
  readonly graphs?: GraphPair
}

export interface NamedSegment {
  readonly name: string
  readonly firstFrame: number
  readonly frames: number
}

export interface SupervisedUtterance extends UtteranceInfo, Supervision {
  /** Its place in `Corpus.utterances`. */
  readonly index: number
}

/** One utterance in full. */
export interface Utterance extends SupervisedUtterance {
  /** One for each input stream, as stored: no context, and one row for an i-vector. */
  readonly features: readonly Matrix[]
  /** One for each stream of frame labels: the class of each frame. */
  readonly labels: readonly Int32Array[]
  /** The transcript, or else the words marked in the labels. Empty if unknown. */
  readonly words: readonly string[]
  /** The reference alignment. A tier is empty if the labels do not give it. */
  readonly segments: Readonly<Record<'states' | 'phones' | 'words', readonly NamedSegment[]>>
}

/** An input becomes (x - mean) * inverseDeviation. Both have the stream's size after context stacking. */
export interface FeatureStatistics {
  readonly mean: Float64Array
  readonly inverseDeviation: Float64Array
}
