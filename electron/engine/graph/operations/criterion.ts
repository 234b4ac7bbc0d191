import type { Kernels } from '../../backend/kernels.ts'
import type { Tensor } from '../../backend/tensor.ts'
import { type Layout, layoutOfOne } from '../../backend/layout.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import type { Operation } from '../operation.ts'
import type { SideChannel } from '../execution/side-channel.ts'

export interface Scores {
  /** [rows, classes]. Not to be written. */
  readonly logits: Tensor
  readonly layout: Layout
  /** Uninitialised; the criterion writes d loss / d logits to all of it, with 0 in gaps. Null if nobody needs it. */
  readonly gradient: Tensor | null
}

/** The first operand's scores, and the means to compute. */
export interface CriterionPass extends Scores {
  /** All operands. They may have different layouts. */
  readonly operands: readonly Scores[]
  readonly kernels: Kernels
  readonly training: boolean
  /** Uninitialised, of the plan's precision, valid until the next forward pass. */
  readonly scratch: (rows: number, cols: number) => Tensor
}

export interface Criterion<In, Out> {
  readonly name: string
  /** `loss` is the minibatch's sum, and lower is better. */
  compute(pass: CriterionPass, input: In): { readonly loss: number; readonly report: Out }
}

/** A scalar loss whose gradient is found along with it, from scores and whatever comes through the channel. */
export function applyCriterion<In, Out>(
  criterion: Criterion<In, Out>,
  scores: readonly Operand[],
  channel: SideChannel<In, Out>,
  options?: Named,
): GraphFunction {
  const operation: Operation<readonly Scores[]> = {
    name: criterion.name,
    time: { kind: 'total', anyAxes: true },
    shape: () => [],
    forward(pass) {
      const { kernels, training } = pass
      const scratch = pass.scratch.bind(pass)
      const operands = pass.inputs.map((logits, operand) => ({
        logits,
        layout: pass.layouts[operand] ?? layoutOfOne(1),
        gradient: pass.needsGradient(operand) ? scratch(logits.rows, logits.cols) : null,
      }))
      const { loss, report } = criterion.compute(
        { ...operands[0], operands, kernels, training, scratch },
        pass.receive(channel),
      )
      kernels.fill(pass.output, loss)
      pass.report(channel, report)
      return operands
    },
    backward(pass, operands) {
      operands.forEach(({ gradient }, operand) => {
        if (!gradient) return
        if (pass.isFinalLoss) return pass.handOver(operand, gradient)
        const target = pass.gradient(operand)
        if (target) pass.kernels.multiply(gradient, pass.outputGradient, target.tensor, target.accumulate)
      })
    },
  }
  return apply(operation, scores, options)
}
