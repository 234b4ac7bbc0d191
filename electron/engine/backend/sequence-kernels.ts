// Arguments of the kernels that score whole utterances. Logs are natural, and higher scores are better.
import type { Tensor } from './tensor.ts'

/** Frame t of an utterance is row firstRow + t * rowStep of the minibatch. */
export interface RowSpan {
  readonly firstRow: number
  readonly rowStep: number
  readonly frames: number
}

export interface CtcUtterance extends RowSpan {
  readonly labels: Int32Array
  /** The delay constraint: the last frame at which each label is allowed, strictly rising. Null for none. */
  readonly deadlines: Int32Array | null
  /** Out: the trellis state of each frame on the best path; 2k + 1 is label k, even states are blank. Null to skip. */
  readonly bestStates: Int32Array | null
}

export interface CtcBatch {
  /** [rows, classes], before the softmax. */
  readonly logits: Tensor
  readonly blank: number
  /** Subtracted from the log-softmax, one a class. Null for none. */
  readonly logPriors: Float64Array | null
  readonly utterances: readonly CtcUtterance[]
  /** Out: the occupancy of each class. Like `gradient`, 0 in gaps and in utterances with no finite total. */
  readonly posteriors: Tensor | null
  /** Out: of the loss, softmax minus occupancy. */
  readonly gradient: Tensor | null
  /** Out, one an utterance: the log of the sum over paths. -Infinity if there is no path; NaN if the logits are unusable. */
  readonly logTotals: Float64Array
}

export const maxUnitStates = 3
/** A topology is 4 x 4 log probabilities. Rows: entry, then states 0 to 2. Columns: states 0 to 2, then exit. */
export const topologySize = (maxUnitStates + 1) ** 2

/** The HMMs that lattice arcs are made of. */
export interface UnitTable {
  /** [units, 3]; -1 past a unit's last state. */
  readonly senones: Int32Array
  readonly topologyOfUnit: Int32Array
  /** [topologies, 16]; -Infinity forbids a transition. */
  readonly topologies: Float64Array
  /** Kaldi's conventions compare phones; CNTK's ignore this. */
  readonly phoneOfUnit: Int32Array
  /** 1 for silence. */
  readonly isSilence: Int32Array
}

/**
 * A lattice of either family, ready for the kernel. An arc is a run of *segments*, each one unit over a span of
 * frames. Arcs share equal segments, so each is aligned once. Node 0 is the start and the last node the end;
 * every arc goes to a higher node, and arcs are sorted by the node that they go to.
 */
export interface SegmentLattice {
  readonly frames: number
  readonly nodes: number
  readonly arcFrom: Int32Array
  readonly arcTo: Int32Array
  /** Language model (Kaldi: graph) log score, unscaled. */
  readonly arcScore: Float32Array
  /** [arcs + 1]: arc a owns arcSegments[arcSegmentStart[a]] up to the next arc's start. */
  readonly arcSegmentStart: Int32Array
  readonly arcSegments: Int32Array
  /** [segments, 3]: unit, first frame, frames. */
  readonly segments: Int32Array
}

export interface LatticeUtterance extends RowSpan {
  readonly lattice: SegmentLattice
  /** The reference senone of each frame. */
  readonly reference: Int32Array
  /** The reference unit of each frame. Kaldi's conventions need it. */
  readonly referenceUnits: Int32Array | null
  /** [phones, 3] like `segments`. When given, the states inside each are realigned and replace the reference. */
  readonly realignPhones: Int32Array | null
  /** Out: the reference that was trained on. */
  readonly labels: Int32Array
  /** Out: the senone of each frame on the lattice's best path. */
  readonly bestPath: Int32Array
  /** Out: the posterior of each arc. Null to skip. */
  readonly arcPosteriors: Float32Array | null
}

/** The columns of `LatticeBatch.figures`. */
export const latticeFigure = {
  /** -Infinity if no path is alive; NaN if the scores are unusable. */
  logTotal: 0,
  /** The unscaled sum of scores along the reference as given; -Infinity if it could not be realigned. */
  referenceScore: 1,
  /** sMBR only: the expected number of right frames. */
  expectedCorrect: 2,
  droppedFrames: 3,
} as const
export const latticeFigureCount = 4

/** An arc's log weight is graphScale * arcScore + arcPenalty + acousticScale * (its segments' scores), then boosted. */
export interface LatticeBatch {
  /** [rows, senones]. Less `logPriors`, these are the acoustic scores. */
  readonly logits: Tensor
  readonly logPriors: Float64Array | null
  readonly units: UnitTable
  readonly utterances: readonly LatticeUtterance[]
  /** Whose rules say which frames are right, for boosting and sMBR. docs/reference/criteria.md has both. */
  readonly convention: 'cntk' | 'kaldi'
  readonly smbr: boolean
  readonly acousticScale: number
  readonly graphScale: number
  readonly arcPenalty: number
  readonly boost: number
  readonly smoothing: number
  readonly frameDropThreshold: number
  /** Out: posteriors or, for sMBR, the derivative of expectedCorrect by the scaled scores. Like `gradient`, 0 in gaps
   *  and in utterances with a figure that is not finite. */
  readonly gamma: Tensor
  /** Out: of the loss, by the logits. */
  readonly gradient: Tensor | null
  /** Out: [utterances, latticeFigureCount]. */
  readonly figures: Float64Array
}
