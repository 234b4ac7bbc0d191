// Cutting and joining along the last static axis, whose parts lie one after another in a row.
import { invalidArgument, runtimeError } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import type { Operation } from '../operation.ts'
import { describeShape, inferred, sameList, type Shape, totalSize } from '../shape.ts'

const lastSize = (shape: Shape): number => shape[shape.length - 1]

/** Positions `begin` up to `end` of the last static axis. */
export function slice(x: Operand, begin: number, end: number, options?: Named): GraphFunction {
  if (!Number.isInteger(begin) || !Number.isInteger(end) || begin < 0 || end <= begin) {
    throw invalidArgument(
      `Slice: the range needs whole numbers with 0 <= begin < end, but is ${begin} to ${end}.`,
    )
  }
  const firstColumn = ([shape]: readonly Shape[]): number => begin * totalSize(shape.slice(0, -1))
  const operation: Operation<void> = {
    name: 'Slice',
    attributes: { begin, end },
    time: { kind: 'frame' },
    shape([shape]) {
      if (shape.length === 0 || (lastSize(shape) !== inferred && end > lastSize(shape))) {
        throw runtimeError(`Slice: ${begin} to ${end} does not fit the last axis of ${describeShape(shape)}.`)
      }
      return [...shape.slice(0, -1), end - begin]
    },
    forward({ kernels, shapes, inputs, output }) {
      kernels.scale(inputs[0].columnRange(firstColumn(shapes), output.cols), 1, output, false)
    },
    backward(pass) {
      const target = pass.gradientToAddTo(0)?.columnRange(firstColumn(pass.shapes), pass.output.cols)
      if (target) pass.kernels.scale(pass.outputGradient, 1, target, true)
    },
  }
  return apply(operation, [x], options)
}

const spliceOperation: Operation<void> = {
  name: 'Splice',
  time: { kind: 'frame' },
  shape(shapes) {
    const leading = shapes[0].slice(0, -1)
    if (!shapes.every((shape) => shape.length > 0 && sameList(shape.slice(0, -1), leading))) {
      throw runtimeError(
        `Splice: ${shapes.map(describeShape).join(', ')} must have a last axis, and agree on all others.`,
      )
    }
    const sizes = shapes.map(lastSize)
    return [...leading, sizes.includes(inferred) ? inferred : sizes.reduce((a, b) => a + b)]
  },
  forward({ kernels, inputs, output }) {
    let column = 0
    for (const x of inputs) {
      kernels.scale(x, 1, output.columnRange(column, x.cols), false)
      column += x.cols
    }
  },
  backward(pass) {
    let column = 0
    pass.inputs.forEach(({ rows, cols }, operand) => {
      const part = pass.outputGradient.columnRange(column, cols)
      const target = pass.gradient(operand)
      if (target && rows === part.rows) pass.kernels.scale(part, 1, target.tensor, target.accumulate)
      else if (target) pass.kernels.sumInto(part, target.tensor, target.accumulate)
      column += cols
    })
  },
}

/** Joins the operands along their last static axis. */
export function splice(operands: readonly Operand[], options?: Named): GraphFunction {
  if (operands.length === 0) throw invalidArgument('Splice needs at least one operand.')
  return apply(spliceOperation, operands, options)
}
