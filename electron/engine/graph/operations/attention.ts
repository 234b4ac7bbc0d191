import { type AttentionPass, maxHeadSize } from '../../backend/kernels.ts'
import { rowSpanOf } from '../../backend/layout.ts'
import { checkCount, runtimeError } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import { checkSequencesAreWhole } from '../layouts.ts'
import type { Operand } from '../operand.ts'
import type { Operation } from '../operation.ts'
import { describeShape } from '../shape.ts'

const name = 'SelfAttention'

/**
 * Scaled dot-product attention of each frame to all of its sequence. `projected` is [3k]: queries, keys and values,
 * each cut into `heads` equal parts. The result is [k].
 */
export function selfAttention(projected: Operand, heads: number, options?: Named): GraphFunction {
  checkCount(`${name}: the number of heads`, heads)
  const operation: Operation<AttentionPass> = {
    name,
    attributes: { heads },
    time: { kind: 'sequence' },
    shape([shape]) {
      const headSize = shape[0] / 3 / heads
      if (shape.length === 1 && Number.isInteger(headSize) && headSize <= maxHeadSize) return [shape[0] / 3]
      throw runtimeError(
        `${name} takes queries, keys and values for ${heads} heads of at most ${maxHeadSize} elements, but got ${describeShape(shape)}.`,
      )
    },
    forward(pass) {
      const { layout, output } = pass
      checkSequencesAreWhole(name, layout)
      const saved = {
        utterances: layout.sequences
          .map((each) => rowSpanOf(layout, each))
          .filter(({ frames }) => frames > 0),
        heads,
        projected: pass.inputs[0],
        out: output,
        logSums: pass.scratch(output.rows, heads),
      }
      pass.kernels.attention(saved)
      return saved
    },
    backward(pass, saved) {
      const gradient = pass.scratch(saved.projected.rows, saved.projected.cols)
      pass.kernels.attentionBackward(saved, pass.outputGradient, gradient)
      pass.handOver(0, gradient)
    },
  }
  return apply(operation, [projected], options)
}
