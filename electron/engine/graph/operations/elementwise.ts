import type { Activation } from '../../backend/kernels.ts'
import { invalidArgument } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import type { BackwardPass, Operation } from '../operation.ts'
import { broadcast, sameList } from '../shape.ts'

type Unary = (x: Operand, options?: Named) => GraphFunction
type Binary = (a: Operand, b: Operand, options?: Named) => GraphFunction

function activation(name: string, f: Activation): Unary {
  const operation: Operation<void> = {
    name,
    time: { kind: 'frame' },
    shape: ([x]) => x,
    forward(pass) {
      // Only the exponential can turn a gap's finite value into an infinite one.
      const x = f === 'exp' ? pass.withoutGaps(pass.inputs[0]) : pass.inputs[0]
      pass.kernels.activate(f, x, null, pass.output)
    },
    backward(pass) {
      const x = pass.gradient(0)
      if (x) pass.kernels.activateBackward(f, pass.output, pass.outputGradient, x.tensor, x.accumulate)
    },
  }
  return (x, options) => apply(operation, [x], options)
}

export const sigmoid = activation('Sigmoid', 'sigmoid')
export const tanh = activation('Tanh', 'tanh')
export const exp = activation('Exp', 'exp')
export const relu = activation('ReLU', 'relu')

function binary(name: string, passes: Pick<Operation<void>, 'forward' | 'backward'>): Binary {
  const operation: Operation<void> = {
    name,
    time: { kind: 'frame' },
    shape: ([a, b]) => broadcast(name, a, b),
    ...passes,
  }
  return (a, b, options) => apply(operation, [a, b], options)
}

/** Adds the output's gradient to an operand's, and leaves it for further use. */
function shareGradient(pass: BackwardPass, operand: number): void {
  const target = pass.gradient(operand)
  if (!target) return
  const { kernels, outputGradient } = pass
  if (target.tensor.size === outputGradient.size)
    kernels.scale(outputGradient, 1, target.tensor, target.accumulate)
  else kernels.sumInto(outputGradient, target.tensor, target.accumulate)
}

export const plus = binary('Plus', {
  forward: ({ kernels, inputs: [a, b], output }) => kernels.add(a, b, output, false),
  backward(pass) {
    const larger = pass.inputs[0].size >= pass.inputs[1].size ? 0 : 1
    shareGradient(pass, 1 - larger)
    pass.handOver(larger, pass.outputGradient)
  },
})

export const minus = binary('Minus', {
  forward(pass) {
    const [a, b] = pass.inputs
    const negated = pass.scratch(b.rows, b.cols)
    pass.kernels.scale(b, -1, negated, false)
    pass.kernels.add(a, negated, pass.output, false)
  },
  backward(pass) {
    shareGradient(pass, 0)
    if (!pass.needsGradient(1)) return
    const { outputGradient } = pass
    pass.kernels.scale(outputGradient, -1, outputGradient, false)
    pass.handOver(1, outputGradient)
  },
})

export const elementTimes = binary('ElementTimes', {
  forward: ({ kernels, inputs: [a, b], output }) => kernels.multiply(a, b, output, false),
  backward(pass) {
    const { kernels, inputs, outputGradient } = pass
    for (const operand of [0, 1]) {
      const target = pass.gradient(operand)
      if (!target) continue
      const other = inputs[1 - operand]
      if (target.tensor.size === outputGradient.size) {
        kernels.multiply(outputGradient, other, target.tensor, target.accumulate)
      } else {
        const product = pass.scratch(outputGradient.rows, outputGradient.cols)
        kernels.multiply(outputGradient, other, product, false)
        kernels.sumInto(product, target.tensor, target.accumulate)
      }
    }
  },
})

/** a + factor * b, for two operands of one shape: a residual connection in one tensor. */
export function plusScaled(a: Operand, b: Operand, factor: number, options?: Named): GraphFunction {
  const operation: Operation<void> = {
    name: 'PlusScaled',
    attributes: { factor },
    time: { kind: 'frame' },
    shape: ([first]) => first,
    checkOperands([first, second]) {
      if (sameList(first.shape, second.shape) && sameList(first.dynamicAxes, second.dynamicAxes)) return
      throw invalidArgument(
        `PlusScaled: the ${first.toString()} and the ${second.toString()} differ in their axes.`,
      )
    },
    forward({ kernels, inputs, output }) {
      kernels.scale(inputs[1], factor, output, false)
      kernels.scale(inputs[0], 1, output, true)
    },
    backward(pass) {
      const target = pass.gradient(1)
      if (target) pass.kernels.scale(pass.outputGradient, factor, target.tensor, target.accumulate)
      pass.handOver(0, pass.outputGradient)
    },
  }
  return apply(operation, [a, b], options)
}

/** In training, zeroes a share `rate` of the elements and scales up the rest; otherwise it changes nothing. */
export function dropout(x: Operand, rate: number, options?: Named): GraphFunction {
  if (!(rate >= 0 && rate < 1))
    throw invalidArgument(`Dropout: the rate must be at least 0 and below 1, but is ${rate}.`)
  const operation: Operation<void> = {
    name: 'Dropout',
    attributes: { rate },
    time: { kind: 'frame' },
    shape: ([shape]) => shape,
    forward(pass) {
      const { kernels, inputs, output } = pass
      if (pass.training) kernels.dropout(inputs[0], pass.rowIds, rate, pass.seed, output, false)
      else kernels.scale(inputs[0], 1, output, false)
    },
    backward(pass) {
      const { kernels, outputGradient } = pass
      if (pass.training) kernels.dropout(outputGradient, pass.rowIds, rate, pass.seed, outputGradient, false)
      pass.handOver(0, outputGradient)
    },
  }
  return apply(operation, [x], options)
}
