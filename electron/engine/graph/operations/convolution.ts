// Convolutions along time.
import { rowCount } from '../../backend/layout.ts'
import type { Tensor } from '../../backend/tensor.ts'
import { checkedOffsets, runtimeError } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import { checkSequencesAreWhole, forEachFrame } from '../layouts.ts'
import type { Operand } from '../operand.ts'
import type { BackwardPass, ForwardPass, Operation } from '../operation.ts'
import { describeShape, type Shape } from '../shape.ts'
import { checkWeightsAreStatic } from './linear.ts'

/** int32 [rows, offsets]: the row of each frame t + offset, plus `tapRows` for each earlier tap; -1 beyond a sequence. */
function tapsOf(pass: ForwardPass | BackwardPass, offsets: readonly number[], tapRows = 0): Tensor {
  const { layout } = pass
  const rows = rowCount(layout)
  const index = pass.indices(`taps ${offsets.join()} + ${tapRows}`, rows * offsets.length, (sources) =>
    forEachFrame(layout, (row, step, { begin, end }) => {
      for (let tap = 0; tap < offsets.length; tap++) {
        const source = step + offsets[tap]
        if (source >= begin && source < end)
          sources[row * offsets.length + tap] = tap * tapRows + row + offsets[tap] * layout.channels
      }
    }),
  )
  return index.reshape(rows, offsets.length)
}

function refuseShapes(name: string, wanted: string, shapes: readonly Shape[]): never {
  throw runtimeError(
    `${name} takes x [k] and weights ${wanted}, but got ${shapes.map(describeShape).join(' and ')}.`,
  )
}

/**
 * The sum over offsets of a matrix times frame t + offset, with zeros beyond a sequence's ends. `weights` is
 * [m, k * offsets], as for a `contextWindow`. It multiplies first and shifts after, so a wide x is never copied.
 */
export function convolution(
  x: Operand,
  weights: Operand,
  given: readonly number[],
  options?: Named,
): GraphFunction {
  const name = 'Convolution'
  const offsets = checkedOffsets(name, given)
  const ofTap = (all: Tensor, tap: number, rows: number): Tensor =>
    all.reshape(offsets.length * rows, all.size / (offsets.length * rows)).rowRange(tap * rows, rows)
  const operation: Operation<void> = {
    name,
    attributes: { offsets },
    time: { kind: 'sequence' },
    shape(shapes) {
      const [input, matrix] = shapes
      const fits = input.length === 1 && matrix.length === 2 && matrix[1] === input[0] * offsets.length
      return fits ? [matrix[0]] : refuseShapes(name, `[m, ${offsets.length}k]`, shapes)
    },
    checkOperands: (operands) => checkWeightsAreStatic(name, operands),
    forward(pass) {
      checkSequencesAreWhole(name, pass.layout)
      const { kernels, inputs, output } = pass
      const products = pass.scratch(offsets.length * output.rows, output.cols)
      for (const tap of offsets.keys()) {
        const matrix = ofTap(inputs[1], tap, inputs[0].cols)
        kernels.matmul(inputs[0], false, matrix, false, ofTap(products, tap, output.rows), false)
      }
      kernels.mixRows(products, tapsOf(pass, offsets, output.rows), null, output, false)
    },
    backward(pass) {
      const { kernels, inputs, outputGradient } = pass
      const [toInput, toWeights] = [pass.gradient(0), pass.gradient(1)]
      const shifted = pass.scratch(outputGradient.rows, outputGradient.cols)
      offsets.forEach((offset, tap) => {
        kernels.gatherRows(outputGradient, tapsOf(pass, [-offset]), 0, shifted)
        const own = (matrices: Tensor): Tensor => ofTap(matrices, tap, inputs[0].cols)
        if (toWeights)
          kernels.matmul(inputs[0], true, shifted, false, own(toWeights.tensor), toWeights.accumulate)
        if (toInput)
          kernels.matmul(shifted, false, own(inputs[1]), true, toInput.tensor, toInput.accumulate || tap > 0)
      })
    },
  }
  return apply(operation, [x, weights], options)
}

/** Like `convolution`, but each element has a filter of its own and sees no other. `weights` is [k, offsets]. */
export function depthwiseConvolution(
  x: Operand,
  weights: Operand,
  given: readonly number[],
  options?: Named,
): GraphFunction {
  const name = 'DepthwiseConvolution'
  const offsets = checkedOffsets(name, given)
  const mirrored = offsets.map((offset) => -offset)
  const byTap = (filters: Tensor): Tensor => filters.reshape(offsets.length, filters.size / offsets.length)
  const operation: Operation<void> = {
    name,
    attributes: { offsets },
    time: { kind: 'sequence' },
    shape(shapes) {
      const [input, filters] = shapes
      const fits = input.length === 1 && filters.join() === [input[0], offsets.length].join()
      return fits ? input : refuseShapes(name, `[k, ${offsets.length}]`, shapes)
    },
    checkOperands: (operands) => checkWeightsAreStatic(name, operands),
    forward(pass) {
      checkSequencesAreWhole(name, pass.layout)
      pass.kernels.mixRows(pass.inputs[0], tapsOf(pass, offsets), byTap(pass.inputs[1]), pass.output, false)
    },
    backward(pass) {
      const { kernels, inputs, outputGradient } = pass
      const toInput = pass.gradient(0)
      if (toInput)
        kernels.mixRows(
          outputGradient,
          tapsOf(pass, mirrored),
          byTap(inputs[1]),
          toInput.tensor,
          toInput.accumulate,
        )
      const toWeights = pass.gradient(1)
      if (!toWeights) return
      const taps = tapsOf(pass, offsets)
      kernels.mixRowsWeightGradient(
        inputs[0],
        taps,
        outputGradient,
        byTap(toWeights.tensor),
        toWeights.accumulate,
      )
    },
  }
  return apply(operation, [x, weights], options)
}
