// What an operation must provide, and what the plan gives it to work with.
//
// A value is a tensor with one row a frame and one column an element of the static shape; without a dynamic axis it
// has one row. Rows lie end to end. Every operation keeps two rules: values in gaps are finite, and gradients there are 0.
import type { Kernels } from '../backend/kernels.ts'
import type { FloatArray, Tensor } from '../backend/tensor.ts'
import type { Layout } from '../backend/layout.ts'
import type { Shape } from './shape.ts'
import type { SideChannel } from './execution/side-channel.ts'

/** What an operation may know of an operand besides its values. */
export interface OperandFacts {
  readonly kind: string
  readonly shape: Shape
  readonly dynamicAxes: readonly string[]
  /** Of a parameter or constant: its value on the host. */
  read?(): FloatArray
  toString(): string
}

/** `Saved` is whatever `forward` leaves for `backward`. */
export interface Operation<Saved = unknown> {
  readonly name: string
  /** Settings, for people and exporters. */
  readonly attributes?: Readonly<Record<string, unknown>>
  /** The output's static shape. Throws if the operands do not fit. */
  shape(operands: readonly Shape[]): Shape
  /** Rules that can be checked only when no placeholder is left. */
  checkOperands?(operands: readonly OperandFacts[]): void
  readonly time: TimeBehaviour
  forward(pass: ForwardPass): Saved
  /** Absent if the operation has no derivative. */
  backward?(pass: BackwardPass, saved: Saved): void
}

/** How an output frame depends on the operands' frames. Only `frame` and `delay` can be part of a loop. */
export type TimeBehaviour =
  /** On the same frame alone. In a loop it is run on one step's rows at a time. */
  | { readonly kind: 'frame' }
  /** On frame t + offset. In a loop its output is one step's rows, but its operands stay whole. */
  | { readonly kind: 'delay'; readonly offset: number }
  /** On frames t * stride + offset. A stride above 1 makes a new dynamic axis. */
  | { readonly kind: 'window'; readonly offsets: readonly number[]; readonly stride: number }
  /** On frame floor(t / factor) of a subsampled axis. The output is on the axis that was subsampled. */
  | { readonly kind: 'unstack'; readonly factor: number }
  /** On all earlier frames, or with `reverse` all later ones. */
  | { readonly kind: 'recurrent'; readonly reverse: boolean }
  /** On frames of its own sequence, which must be whole. */
  | { readonly kind: 'sequence' }
  /** In training, on every frame of the minibatch; otherwise on the same frame alone. */
  | { readonly kind: 'minibatch' }
  /** The output has no dynamic axis. With `anyAxes` the operands' axes may differ. */
  | { readonly kind: 'total'; readonly anyAxes?: boolean }

interface Pass {
  readonly kernels: Kernels
  readonly operands: readonly OperandFacts[]
  readonly shapes: readonly Shape[]
  readonly inputs: readonly Tensor[]
  /** Null for an operand with no dynamic axis. */
  readonly layouts: readonly (Layout | null)[]
  readonly output: Tensor
  /** The output's, or for a total the operands'. Without a dynamic axis, that of one frame. */
  readonly layout: Layout
  /** The row of the whole output at which `output` starts: not 0 only in a loop. */
  readonly firstRow: number
  readonly training: boolean
  /** 32 bits, fixed by the forward pass's seed, the node and, where there are no `rowIds`, `firstRow`. */
  readonly seed: number
  /** An int32 column that names the frame in each row of `output`; null unless the sequences were given ids. */
  readonly rowIds: Tensor | null
  /** Whether a backward pass may ask for this operand's gradient. */
  needsGradient(operand: number): boolean
  /** Uninitialised, of the plan's precision, valid until the next forward pass. */
  scratch(rows: number, cols: number): Tensor
  /** An int32 column that starts as all -1. Built and uploaded once a minibatch for each `layout` and key. */
  indices(key: string, length: number, build: (index: Int32Array) => void): Tensor
  /** x with a row for each row of this pass, and 0 in gaps: x itself if it is that already. */
  withoutGaps(x: Tensor): Tensor
}

export interface ForwardPass extends Pass {
  /**
   * For truncated sequences: the `depth` steps of x before this minibatch, or null if every sequence begins here.
   * x's last steps are kept for the next minibatch when the forward pass ends, so x need not be computed yet.
   */
  history(slot: string, x: Tensor, depth: number): Tensor | null
  receive<In>(channel: SideChannel<In, unknown>): In
  report<Out>(channel: SideChannel<never, Out>, value: Out): void
}

/** Where to put a gradient. It must be written before the next one is asked for: an operand may appear twice. */
export interface GradientTarget {
  readonly tensor: Tensor
  readonly accumulate: boolean
}

export interface BackwardPass extends Pass {
  /** The operation may overwrite it. */
  readonly outputGradient: Tensor
  /** True if `outputGradient` is 1, and no other backward pass will need what the forward pass saved. */
  readonly isFinalLoss: boolean
  /** Null if nobody needs it. */
  gradient(operand: number): GradientTarget | null
  /** The same, for kernels that can only add: it is cleared if this is the first write. */
  gradientToAddTo(operand: number): Tensor | null
  /** Adds a finished gradient, summed over broadcast axes. The tensor may be taken over in place of being copied. */
  handOver(operand: number, gradient: Tensor): void
}
