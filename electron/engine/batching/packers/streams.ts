// What packers take in and give out.
import type { RowTable } from '../../backend/reader-kernels.ts'
import type { FloatArray } from '../../backend/tensor.ts'
import type { Precision } from '../../schema/device.ts'

export interface StreamDescription {
  readonly id: number
  readonly name: string
  readonly precision: Precision
  /**
   * `classes` is a sparse stream with one entry a sample, kept as its index alone.
   * `binary` is dense, but packed with each sequence unbroken in a channel of its own.
   */
  readonly storage: 'dense' | 'sparse' | 'classes' | 'binary'
  /** Of one sample. Null if unknown: it is then taken from the first sequence. */
  readonly shape: readonly number[] | null
}

interface SequenceBase {
  readonly samples: number
  /** Needed only in a stream of unknown shape. */
  readonly shape?: readonly number[]
}

export interface DenseSequence extends SequenceBase {
  /** Frames end to end. If there are fewer than `samples`, the last is repeated. */
  readonly values: FloatArray
  /** A sample is its frame stacked with this many before and after, oldest first. */
  readonly context?: readonly [before: number, after: number]
}

export interface SparseSequence extends SequenceBase {
  readonly indices: Int32Array
  /** One for each index. Default: all 1. */
  readonly values?: FloatArray
  /** [samples + 1]: where each sample's entries start. Default: one entry a sample. */
  readonly starts?: Int32Array
}

/** One sequence's data in one stream. */
export type SequenceData = DenseSequence | SparseSequence

/** Compressed sparse columns, a column for each row of the layout. Gaps are empty. */
export interface SparseSamples {
  /** The whole, with no padding: a uint64 count of entries, then the three arrays below. */
  readonly bytes: Uint8Array
  readonly values: FloatArray
  readonly indices: Int32Array
  /** [rows + 1] */
  readonly starts: Int32Array
}

/** A sequence, or one frame of it, at its place on the time line. */
export interface SequenceRef {
  /** Samples before it on the time line. */
  readonly position: number
  readonly samples: number
  /** What to load. */
  readonly id: number
  /** The first sample wanted of what is loaded. */
  readonly first: number
  /** The shuffled place of its chunk. Subset k of n owns it if this is k modulo n. */
  readonly chunk: number
  /** The position at which its sweep ends. */
  readonly sweepEnd: number
}

/** The `id`, `first` and `chunk` of neighbouring sequences of one sample each. */
export interface SampleRefs {
  readonly ids: Int32Array
  readonly firsts: Int32Array
  readonly chunks: Int32Array
}

export function newSampleRefs(count: number): SampleRefs {
  return { ids: new Int32Array(count), firsts: new Int32Array(count), chunks: new Int32Array(count) }
}

/** Sequences on a time line. Packers plan from lengths alone, and load only what they deliver. */
export interface SequenceEnumerator {
  readonly streams: readonly StreamDescription[]
  /** The first sequence that starts at `position` or later; null if there is none. */
  at(position: number): SequenceRef | null
  /** For speed, where every sequence is one sample: what `at` gives from `begin` up to `end`, in new arrays. */
  samplesIn?(begin: number, end: number): SampleRefs
  /** The data in each stream; null for a sequence that turns out to be unusable. */
  load(id: number): readonly SequenceData[] | null
  /** For speed: what can fill a float32 or class stream's rows, from the ids and sample numbers of loaded sequences. */
  gathererOf?(stream: number): Pick<RowTable, 'gather'> | undefined
  keyOf?(id: number): string
}

export function sampleSize(shape: readonly number[]): number {
  return shape.reduce((size, extent) => size * extent, 1)
}
