// Arguments of the forward-backward kernel, which sums over the paths of any graph. Logs are natural.
import type { RowSpan } from './sequence-kernels.ts'
import type { Tensor } from './tensor.ts'

/** A weighted graph in which each arc takes one frame, and adds that frame's score for its class. State 0 is the start. */
export interface Acceptor {
  readonly arcFrom: Int32Array
  readonly arcTo: Int32Array
  readonly arcClass: Int32Array
  readonly arcLogWeight: Float64Array
  /** One a state; -Infinity where no path may end. */
  readonly finalLogWeight: Float64Array
  /**
   * The leaky HMM: before each frame and after the last, each state gains this share (above 0) of the sum over all
   * states. Such a graph is summed in the scores' precision, and many times faster; any other exactly, in float64.
   */
  readonly leak?: Float64Array
  /** [states, 2]: arcs into a state may take the frames from the first number up to the second. Not with a leak. */
  readonly windows?: Int32Array
}

export interface AcceptorUtterance extends RowSpan {
  /** Into the batch's acceptors. */
  readonly acceptor: number
  /** Out: the class of each frame on the best path, if there is one. Not with a leak. */
  readonly bestPath?: Int32Array
}

export interface AcceptorBatch {
  /** [rows, classes], not necessarily normalised. */
  readonly scores: Tensor
  readonly acceptors: readonly Acceptor[]
  readonly utterances: readonly AcceptorUtterance[]
  /** Out: each class's posterior, which is the log total's gradient. 0 in gaps and where the total is not finite. */
  readonly occupancy: Tensor | null
  /** Out, one an utterance. -Infinity if there is no path; NaN if a score is NaN or +Infinity. */
  readonly logTotals: Float64Array
}
