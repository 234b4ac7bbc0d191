// The arithmetic that every device offers. native/common/device.h is the same list in C++.
//
// All float tensors of a call share one element type, and any may be a strided view. With `accumulate` a kernel adds
// to its output instead of overwriting it. An element-wise kernel's output may be one of its inputs.
// An operand that *repeats* has 1 row or the output's, and a column count that divides the output's; it is tiled.
import type { AcceptorBatch } from './acceptor-kernels.ts'
import type { CtcBatch, LatticeBatch, RowSpan } from './sequence-kernels.ts'
import type { Tensor } from './tensor.ts'

export type Activation = 'identity' | 'sigmoid' | 'tanh' | 'relu' | 'exp'

/** What LSTM passes share. There are steps * channels rows; H is the number of cells. */
interface LstmPass {
  readonly channels: number
  /** Whether time runs from the last step to the first. */
  readonly reverse: boolean
  /** int32 [rows, 1]. 1: the row takes the state of the step run before it; 0: it starts from zeros; -1: a gap. */
  readonly continues: Tensor
  /** [H, 4H], gates in PyTorch's order: input, forget, candidate, output. */
  readonly recurrentWeights: Tensor
  /** [rows, 4H]. The forward pass takes the projected input plus bias, and leaves the gates' activations. */
  readonly gates: Tensor
  /** [rows, H], written by the forward pass; 0 in gaps. */
  readonly cell: Tensor
  /** [channels, H]: the state before the first step run. Null means zeros. */
  readonly initialCell: Tensor | null
}

export interface LstmForward extends LstmPass {
  readonly initialHidden: Tensor | null
  /** Out, [rows, H]; 0 in gaps. */
  readonly hidden: Tensor
  /** Out, [rows, H]: the state that each row started from. Its transpose times `gatesGradient` is the weights' gradient. */
  readonly previousHidden: Tensor
}

export interface LstmBackward extends LstmPass {
  readonly hiddenGradient: Tensor
  /** Out, [rows, 4H]: the gradient of the gates before their activations; 0 in gaps. */
  readonly gatesGradient: Tensor
}

export interface BatchNormPass {
  readonly x: Tensor
  /** Whether to use the moments of x's own rows, and move `running` towards them by `momentum` if they are finite. */
  readonly training: boolean
  readonly momentum: number
  readonly epsilon: number
  /** [2, cols]: means, then variances. */
  readonly running: Tensor
  readonly out: Tensor
  /** Out, [1, cols], kept for the backward pass. */
  readonly inverseDeviation: Tensor
}

export const maxHeadSize = 128

export interface AttentionPass {
  readonly utterances: readonly RowSpan[]
  readonly heads: number
  /** [rows, 3 * width]: queries, keys and values. */
  readonly projected: Tensor
  /** [rows, width], written by the forward pass; 0 in gaps. */
  readonly out: Tensor
  /** [rows, heads], likewise: the log of each softmax's divisor. */
  readonly logSums: Tensor
}

/** g = gradientScale * gradient + l2 * w;  v = momentum * v + rate * g;  w -= v, or with `nesterov`
 *  momentum * v + rate * g;  then w shrinks towards 0 by `l1`. */
export interface SgdStep {
  readonly gradientScale: number
  readonly rate: number
  readonly momentum: number
  readonly nesterov: boolean
  readonly l1: number
  readonly l2: number
}

/** PyTorch's AdamW on gradientScale * gradient. `step` counts from 1. */
export interface AdamStep {
  readonly gradientScale: number
  readonly rate: number
  readonly beta1: number
  readonly beta2: number
  readonly epsilon: number
  readonly weightDecay: number
  readonly step: number
}

export interface Kernels {
  /** Also takes int32. */
  fill(out: Tensor, value: number): void
  /** out (+)= factor * x. x repeats. */
  scale(x: Tensor, factor: number, out: Tensor, accumulate: boolean): void
  /** Both repeat. */
  add(a: Tensor, b: Tensor, out: Tensor, accumulate: boolean): void
  /** Both repeat. */
  multiply(a: Tensor, b: Tensor, out: Tensor, accumulate: boolean): void
  /** The adjoint of repeating: sums x into `out`, which repeats over x. */
  sumInto(x: Tensor, out: Tensor, accumulate: boolean): void
  /** A back end may skip rows of zeros, so a NaN that meets only those need not reach `out`. */
  matmul(
    a: Tensor,
    transposeA: boolean,
    b: Tensor,
    transposeB: boolean,
    out: Tensor,
    accumulate: boolean,
  ): void
  /** out = f(x + bias). `bias` is one row, or null. */
  activate(f: Activation, x: Tensor, bias: Tensor | null, out: Tensor): void
  /** xGradient (+)= yGradient * f', with f' taken from the output y. */
  activateBackward(f: Activation, y: Tensor, yGradient: Tensor, xGradient: Tensor, accumulate: boolean): void
  /** out[r] = x[index[r]], or `fill` where index[r] is no row of x. `index` is int32 [out.rows, 1]. */
  gatherRows(x: Tensor, index: Tensor, fill: number, out: Tensor): void
  /** out[index[r]] += x[r], wherever index[r] is a row of `out`. Indices may repeat. */
  scatterAddRows(x: Tensor, index: Tensor, out: Tensor): void
  /** Of each row. */
  logSoftmax(x: Tensor, out: Tensor): void
  logSoftmaxBackward(y: Tensor, yGradient: Tensor, xGradient: Tensor, accumulate: boolean): void
  /** The column of each row's first maximum. */
  argmax(x: Tensor, out: Int32Array): void
  /** Gives each row mean 0 and variance 1. `inverseDeviation` is [rows, 1], kept for the backward pass. */
  layerNorm(x: Tensor, epsilon: number, out: Tensor, inverseDeviation: Tensor): void
  layerNormBackward(
    y: Tensor,
    inverseDeviation: Tensor,
    yGradient: Tensor,
    xGradient: Tensor,
    accumulate: boolean,
  ): void
  /**
   * Zeroes a share `rate` of x and scales up the rest. The mask depends only on the 32-bit seed, the column and the row's
   * id, so this is its own backward pass. `rowIds` is int32 [x.rows, 1], or null for the rows' numbers.
   */
  dropout(
    x: Tensor,
    rowIds: Tensor | null,
    rate: number,
    seed: number,
    out: Tensor,
    accumulate: boolean,
  ): void
  lstmForward(pass: LstmForward): void
  lstmBackward(pass: LstmBackward): void
  /** Gives each column mean 0 and variance 1. */
  batchNorm(pass: BatchNormPass): void
  /** Of a training pass. */
  batchNormBackward(
    y: Tensor,
    inverseDeviation: Tensor,
    yGradient: Tensor,
    xGradient: Tensor,
    accumulate: boolean,
  ): void
  /**
   * out[r] (+)= the sum over taps k of weights[k] * x[index[r, k]], leaving out indices that are no row of x.
   * `index` is int32 [out.rows, taps]; `weights` is [taps, cols], or null for ones. `out` is not x.
   */
  mixRows(x: Tensor, index: Tensor, weights: Tensor | null, out: Tensor, accumulate: boolean): void
  mixRowsWeightGradient(
    x: Tensor,
    index: Tensor,
    outGradient: Tensor,
    weightsGradient: Tensor,
    accumulate: boolean,
  ): void
  attention(pass: AttentionPass): void
  attentionBackward(pass: AttentionPass, outGradient: Tensor, projectedGradient: Tensor): void

  /** Not finite if any element is not. */
  sumOfSquares(x: Tensor): number
  /** Limits each element to [-limit, limit], in place. */
  clamp(x: Tensor, limit: number): void
  sgdStep(weights: Tensor, gradient: Tensor, velocity: Tensor, step: SgdStep): void
  adamStep(weights: Tensor, gradient: Tensor, mean: Tensor, square: Tensor, step: AdamStep): void

  /**
   * For each row: the label's log-softmax, the best class, and the loss's gradient (softmax minus one-hot).
   * A label of -1 marks a gap, which gets 0, -1 and 0.
   */
  crossEntropy(
    logits: Tensor,
    labels: Int32Array,
    gradient: Tensor | null,
    logProbs: Float64Array,
    best: Int32Array,
  ): void
  ctc(batch: CtcBatch): void
  lattice(batch: LatticeBatch): void
  forwardBackward(batch: AcceptorBatch): void
}
