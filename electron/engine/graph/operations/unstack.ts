import type { Tensor } from '../../backend/tensor.ts'
import type { Layout } from '../../backend/layout.ts'
import { checkCount, invalidArgument, runtimeError } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import { sameLayout, subsampledLayout } from '../layouts.ts'
import type { Operation } from '../operation.ts'
import { describeShape, inferred } from '../shape.ts'

/**
 * Takes x, which was subsampled by `factor`, back to the axis that it came from. Each frame is cut into `factor` parts,
 * and frame t is part t % factor of frame floor(t / factor). Parts beyond a sequence's end are dropped.
 */
export function unstack(x: Operand, factor: number, options?: Named): GraphFunction {
  checkCount('Unstack: the factor', factor)
  const parts = (whole: Tensor): Tensor => whole.reshape(whole.rows * factor, whole.cols / factor)
  const operation: Operation<Tensor> = {
    name: 'Unstack',
    attributes: { factor },
    time: { kind: 'unstack', factor },
    shape([shape]) {
      if (shape.length !== 1 || (shape[0] !== inferred && shape[0] % factor !== 0)) {
        throw runtimeError(
          `Unstack: the operand must be a vector whose size is a multiple of ${factor}, but is ${describeShape(shape)}.`,
        )
      }
      return [shape[0] === inferred ? inferred : shape[0] / factor]
    },
    forward(pass) {
      const { layout, output } = pass
      const from = subsampledLayout(layout, factor)
      if (!sameLayout(from, pass.layouts[0] ?? from)) {
        throw invalidArgument(
          `Unstack: the operand's sequences are not those of the output, subsampled by ${factor}.`,
        )
      }
      const index = pass.indices(`unstack ${factor}`, output.rows, (sources) =>
        findParts(sources, from, layout, factor),
      )
      pass.kernels.gatherRows(parts(pass.inputs[0]), index, 0, output)
      return index
    },
    backward(pass, index) {
      const target = pass.gradientToAddTo(0)
      if (target) pass.kernels.scatterAddRows(pass.outputGradient, index, parts(target))
    },
  }
  return apply(operation, [x], options)
}

function findParts(sources: Int32Array, from: Layout, to: Layout, factor: number): void {
  const { channels } = to
  to.sequences.forEach(({ channel, begin, end }, sequence) => {
    for (let frame = 0; frame < end - begin; frame++) {
      const sourceStep = from.sequences[sequence].begin + Math.floor(frame / factor)
      sources[(begin + frame) * channels + channel] =
        (sourceStep * channels + channel) * factor + (frame % factor)
    }
  })
}
