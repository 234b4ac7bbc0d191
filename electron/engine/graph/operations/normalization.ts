import type { Tensor } from '../../backend/tensor.ts'
import { invalidArgument } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import type { Operation } from '../operation.ts'
import { elementTimes, minus } from './elementwise.ts'

/** (x - mean) * inverseDeviation. */
export function normalize(
  x: Operand,
  mean: Operand,
  inverseDeviation: Operand,
  options?: Named,
): GraphFunction {
  return elementTimes(minus(x, mean), inverseDeviation, options)
}

/** Gives the elements of each step mean 0 and variance 1. `epsilon` (default 1e-5) is added to the variance. */
export function layerNorm(x: Operand, options: Named & { readonly epsilon?: number } = {}): GraphFunction {
  const { epsilon = 1e-5 } = options
  if (!(epsilon > 0)) throw invalidArgument(`LayerNorm: epsilon must be positive, but is ${epsilon}.`)
  const operation: Operation<Tensor> = {
    name: 'LayerNorm',
    attributes: { epsilon },
    time: { kind: 'frame' },
    shape: ([shape]) => shape,
    forward(pass) {
      const inverseDeviation = pass.scratch(pass.output.rows, 1)
      pass.kernels.layerNorm(pass.inputs[0], epsilon, pass.output, inverseDeviation)
      return inverseDeviation
    },
    backward(pass, inverseDeviation) {
      const target = pass.gradient(0)
      if (!target) return
      pass.kernels.layerNormBackward(
        pass.output,
        inverseDeviation,
        pass.outputGradient,
        target.tensor,
        target.accumulate,
      )
    },
  }
  return apply(operation, [x], options)
}

const logSoftmaxOperation: Operation<void> = {
  name: 'LogSoftmax',
  time: { kind: 'frame' },
  shape: ([shape]) => shape,
  forward: ({ kernels, inputs, output }) => kernels.logSoftmax(inputs[0], output),
  backward(pass) {
    const x = pass.gradient(0)
    if (x) pass.kernels.logSoftmaxBackward(pass.output, pass.outputGradient, x.tensor, x.accumulate)
  },
}

/** Over all elements of each step. */
export function logSoftmax(x: Operand, options?: Named): GraphFunction {
  return apply(logSoftmaxOperation, [x], options)
}
