// The beam criterion's kernels. Searching a small tree suits no GPU, so they run on the host, on typed arrays.
import { loadAddon } from './addon.ts'
import type { RowSpan } from './sequence-kernels.ts'
import type { FloatArray } from './tensor.ts'

/** One step of a search, its rows end to end. Row n continues the nth live slot of the expansion before. */
export interface PackedExpansion {
  readonly scores: Float64Array
  /** [rows + 1] */
  readonly rowStarts: Int32Array
  /** [rows, beamSize]: indices into each row; -1 is an empty slot. */
  readonly candidates: Int32Array
  /** An index into the row that continues the gold prefix. */
  readonly gold: number
  /** Out, like `scores`. */
  readonly gradient: Float64Array
}

export interface BeamCost {
  /** In nats: logsumexp of the paths' scores, less the gold path's. */
  readonly cost: number
  /** The expansions that count: up to the one where gold fell off, if it did. */
  readonly validExpansions: number
  readonly goldAsExtraPath: boolean
}

/** Which senone may follow which. Row `senones`, after the last senone's, lists those that may start an utterance. */
export interface SenoneGraph {
  /** [senones + 2] */
  readonly successorStart: Int32Array
  readonly successors: Int32Array
  readonly logProbs: Float64Array
}

export interface HmmBeamSearch extends RowSpan {
  /** The whole minibatch's, [rows, senones]. */
  readonly logits: FloatArray
  /** The cost's gradient is added to this, unless the cost is not finite. */
  readonly gradient: FloatArray
  readonly senones: number
  readonly logPriors: Float64Array
  readonly graph: SenoneGraph
  readonly reference: Int32Array
  /** Prefixes kept after each frame, out of all prefixes' continuations together. */
  readonly beamSize: number
  readonly window: number
  readonly transitionScale: number
  /** Out: each window's best prefix. */
  readonly bestPath: Int32Array
  /** Out: 1 at each frame where the reference fell off. */
  readonly fellOff: Uint8Array
  /** Out, [frames, beamSize, 2], best first: a prefix's senone, and its parent's slot (-1 at a window's start). */
  readonly kept: Int32Array | null
}

interface BeamKernels {
  beamCost(beam: { beamSize: number; expansions: readonly PackedExpansion[] }): BeamCost
  /** `cost` is NaN for logits that are not finite, and Infinity if the HMM forbids the reference at `forbiddenFrame`. */
  searchHmmBeam(search: HmmBeamSearch): { cost: number; forbiddenFrame: number }
}

export function beamKernels(): BeamKernels {
  return loadAddon<BeamKernels>()
}
