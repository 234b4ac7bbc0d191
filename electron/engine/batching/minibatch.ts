import type { z } from 'zod'
import type { FloatArray } from '../backend/tensor.ts'
import type { Precision } from '../schema/device.ts'
import type { SpecAugmentConfig } from '../schema/job/features.ts'
import type { MinibatchConfig, ReaderPosition } from '../schema/job/reader.ts'
import type { SkippedUtterance, SupervisedUtterance } from '../corpus/corpus-types.ts'
import type { Layout } from '../backend/layout.ts'
import type { SparseSamples } from './packers/streams.ts'

export interface EpochRequest {
  /** From 1. */
  readonly epoch: number
  readonly minibatch: z.input<typeof MinibatchConfig>
  readonly seed: number
  /** Default: `float32`. */
  readonly precision?: Precision
  /** Resume here: the `position` of a minibatch of this epoch. */
  readonly position?: ReaderPosition
  /** This process's number, from 0, among `ranks`. All take the same number of steps. */
  readonly rank?: number
  readonly ranks?: number
  /** Whole utterances lie end to end in one channel, with no gaps: for models that do not recur. */
  readonly endToEnd?: boolean
  /** Keep the list's order whatever `reader.randomize` says: for evaluation and writing. */
  readonly inOrder?: boolean
  /** Masks the main feature stream. For training only. */
  readonly specAugment?: SpecAugmentConfig
  /** Also deliver labels as a matrix. A stream with a label-to-target map always has one, dense by default. */
  readonly labelMatrix?: 'dense' | 'sparse'
}

export interface MinibatchLabels {
  /** The class of each row; -1 in gaps. */
  readonly classes: Int32Array
  /** [rows, classes] one-hot, or [rows, target size] under a label-to-target map. */
  readonly dense?: FloatArray
  readonly sparse?: SparseSamples
}

export type MinibatchUtterance = SupervisedUtterance

/** Its arrays are views of rotating buffers: they hold until the second minibatch after this one is asked for. */
export interface Minibatch {
  /** In frame mode, a channel for each frame and one step. A process's share may have no rows at all. */
  readonly layout: Layout
  /** The layout for recurrent state: `layout` itself or, under `carryState`, with a channel's utterances joined. */
  readonly stateLayout: Layout
  /** Rows that are not gaps. */
  readonly frames: number
  /** Frames planned for all ranks together. */
  readonly globalFrames: number
  /** By stream name: [rows, dim], context stacked, 0 in gaps. */
  readonly features: Readonly<Record<string, FloatArray>>
  /** By stream name. CTC's tokens are not here but in `utterances`. */
  readonly labels: Readonly<Record<string, MinibatchLabels>>
  /** One for each of `layout.sequences`, whose ids are indices here. Empty in frame mode, and only whole utterances come with their supervision. */
  readonly utterances: readonly MinibatchUtterance[]
  /** Each row's place in `Corpus.utterances`; -1 in gaps. */
  readonly utteranceOfRow: Int32Array
  /** Each row's frame number in its utterance. */
  readonly frameOfRow: Int32Array
  /** Found bad on loading and left out. Each is reported once a sweep, by one rank. */
  readonly skipped: readonly SkippedUtterance[]
  /** Where the next minibatch starts. */
  readonly position: ReaderPosition
  readonly endOfSweep: boolean
  readonly endOfEpoch: boolean
}

export interface Epoch extends AsyncIterable<Minibatch> {
  /** Of the whole epoch and all ranks, wherever it was resumed. */
  readonly frames: number
}

export interface MinibatchReader {
  /** Abandons the epoch before, if that is unfinished. */
  startEpoch(request: EpochRequest): Promise<Epoch>
  /** Releases the buffers. Close the reader before its corpus, and before the device that pinned them. */
  close(): Promise<void>
}

export interface ReaderOptions {
  /** Read ahead in a worker thread. Default: yes. */
  readonly worker?: boolean
  /** Called with each new buffer before a minibatch uses it; what it returns is called when the buffer is retired. */
  readonly pin?: (buffer: SharedArrayBuffer) => () => void
}
