// A matrix of shape [m, k] lies in memory as k rows of m, so A x for every frame at once is (rows of x) times A.
import type { Activation } from '../../backend/kernels.ts'
import type { Tensor } from '../../backend/tensor.ts'
import { invalidArgument, runtimeError } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import type { BackwardPass, OperandFacts, Operation } from '../operation.ts'
import { describeShape, sameList, type Shape } from '../shape.ts'

function productShape(name: string, left: Shape, right: Shape): Shape {
  const shapes = `${describeShape(left)} and ${describeShape(right)}`
  if (left.length !== 2)
    throw runtimeError(`${name}: the left operand must have 2 axes; the shapes are ${shapes}.`)
  if (right.length < 1 || right.length > 2) {
    throw runtimeError(`${name}: the right operand must have 1 or 2 axes; the shapes are ${shapes}.`)
  }
  if (left[1] !== right[0]) throw runtimeError(`${name}: the inner sizes of ${shapes} differ.`)
  return [left[0], ...right.slice(1)]
}

const withColumns = (x: Tensor, cols: number): Tensor => x.reshape(x.size / cols, cols)

/** The part of an operand that goes with one of several left matrices. */
const partOf = (x: Tensor, matrix: number, matrices: number, cols: number): Tensor =>
  withColumns(matrices > 1 && x.rows > 1 ? x.rowRange(matrix, 1) : x, cols)

/** A left operand that changes with time takes one product a frame; otherwise there is one in all. */
const timesOperation: Operation<void> = {
  name: 'Times',
  time: { kind: 'frame' },
  shape: ([left, right]) => productShape('Times', left, right),
  forward({ kernels, shapes: [[m, k]], inputs: [left, right], output }) {
    for (let matrix = 0; matrix < left.rows; matrix++) {
      const part = (x: Tensor, cols: number): Tensor => partOf(x, matrix, left.rows, cols)
      kernels.matmul(part(right, k), false, part(left, m), false, part(output, m), false)
    }
  },
  backward(pass) {
    const { kernels, outputGradient } = pass
    const [[m, k]] = pass.shapes
    const [left, right] = pass.inputs
    const toLeft = pass.gradient(0)
    const toRight = pass.gradient(1)
    for (let matrix = 0; matrix < left.rows; matrix++) {
      const part = (x: Tensor, cols: number): Tensor => partOf(x, matrix, left.rows, cols)
      const gradient = part(outputGradient, m)
      if (toLeft)
        kernels.matmul(part(right, k), true, gradient, false, part(toLeft.tensor, m), toLeft.accumulate)
      if (toRight) {
        const accumulate = toRight.accumulate || (matrix > 0 && right.rows === 1)
        kernels.matmul(gradient, false, part(left, m), true, part(toRight.tensor, k), accumulate)
      }
    }
  },
}

/** The matrix product at each step: [m, k] x [k] = [m], or [m, k] x [k, n] = [m, n]. */
export function times(matrix: Operand, x: Operand, options?: Named): GraphFunction {
  return apply(timesOperation, [matrix, x], options)
}

// Dense and LSTM both start with an affine map of their first three operands: x, weights, bias.

export function affineShape(name: string, [x, weights, bias]: readonly Shape[]): Shape {
  const shape = productShape(name, weights, x)
  if (x.length !== 1 || !sameList(bias, shape)) {
    throw runtimeError(
      `${name} takes x [k], weights [m, k] and a bias [m], but got ${[x, weights, bias].map(describeShape).join(', ')}.`,
    )
  }
  return shape
}

export function checkWeightsAreStatic(name: string, [, ...weights]: readonly OperandFacts[]): void {
  const dynamic = weights.find(({ dynamicAxes }) => dynamicAxes.length > 0)
  if (dynamic)
    throw invalidArgument(`${name}: the ${dynamic.toString()} is a weight, so it must have no dynamic axis.`)
}

export function affineForward(
  { kernels, inputs: [x, weights, bias] }: Pick<BackwardPass, 'kernels' | 'inputs'>,
  f: Activation,
  out: Tensor,
): void {
  kernels.matmul(x, false, withColumns(weights, out.cols), false, out, false)
  kernels.activate(f, out, bias, out)
}

/** `gradient` is that of the map's result, before any activation. */
export function affineBackward(pass: BackwardPass, gradient: Tensor): void {
  const { kernels } = pass
  const [x, weights] = pass.inputs
  const toBias = pass.gradient(2)
  if (toBias) kernels.sumInto(gradient, toBias.tensor, toBias.accumulate)
  const toWeights = pass.gradient(1)
  if (toWeights)
    kernels.matmul(
      x,
      true,
      gradient,
      false,
      withColumns(toWeights.tensor, gradient.cols),
      toWeights.accumulate,
    )
  const toX = pass.gradient(0)
  if (toX)
    kernels.matmul(gradient, false, withColumns(weights, gradient.cols), true, toX.tensor, toX.accumulate)
}

const denseActivations = ['identity', 'sigmoid', 'tanh', 'relu'] as const
export type DenseActivation = (typeof denseActivations)[number]

/** activation(weights x + bias), in two kernels and one tensor. */
export function dense(
  x: Operand,
  weights: Operand,
  bias: Operand,
  options: Named & { readonly activation?: DenseActivation } = {},
): GraphFunction {
  const { activation = 'identity' } = options
  if (!denseActivations.includes(activation)) {
    throw invalidArgument(
      `Dense: the activation must be one of ${denseActivations.join(', ')}, but is "${activation}".`,
    )
  }
  const operation: Operation<void> = {
    name: 'Dense',
    attributes: { activation },
    time: { kind: 'frame' },
    shape: (shapes) => affineShape('Dense', shapes),
    checkOperands: (operands) => checkWeightsAreStatic('Dense', operands),
    forward: (pass) => affineForward(pass, activation, pass.output),
    backward(pass) {
      const gradient = pass.outputGradient
      if (activation !== 'identity')
        pass.kernels.activateBackward(activation, pass.output, gradient, gradient, false)
      affineBackward(pass, gradient)
    },
  }
  return apply(operation, [x, weights, bias], options)
}
