// Checks a caller's Values against their variables, and turns a plan's tensors into Values.
import { type FloatArray, hostArrayTypes, type Tensor } from '../../backend/tensor.ts'
import type { Layout } from '../../backend/layout.ts'
import { invalidArgument, logicError } from '../errors.ts'
import type { Plan } from '../execution/plan.ts'
import { describeShape, fitsShape, sameList, type Shape, totalSize } from '../shape.ts'
import { lengthsIn, rowsOf, valueOfRows } from './rows.ts'
import { Value } from './value.ts'
import type { Input, Variable } from '../variable.ts'

export function checkArgument(input: Input, value: Value): void {
  if (!(value instanceof Value)) throw invalidArgument(`The ${input.toString()} must be given a Value.`)
  if (input.dynamicAxes.length > 1) {
    throw logicError(
      `The ${input.toString()} has ${input.dynamicAxes.length} dynamic axes; only one can be run.`,
    )
  }
  if (input.sparse && ArrayBuffer.isView(value.data)) {
    throw invalidArgument(`The ${input.toString()} is sparse, but was given dense data.`)
  }
  checkShape(input, input.shape, value)
}

function checkDataType(variable: Variable, value: Value): void {
  if (value.dataType !== variable.dataType) {
    throw logicError(
      `The ${variable.toString()} is ${variable.dataType}, but was given ${value.dataType} data.`,
    )
  }
}

export function checkShape(variable: Variable, shape: Shape, value: Value): void {
  checkDataType(variable, value)
  const isSequence = variable.dynamicAxes.length > 0
  const rank = shape.length + (isSequence ? 2 : 0)
  if (value.shape.length !== rank || !fitsShape(value.shape.slice(0, shape.length), shape)) {
    const expected = describeShape(shape) + (isSequence ? ' + [longest length, sequences]' : '')
    throw invalidArgument(
      `The ${variable.toString()} needs a value of shape ${expected}, but got ${describeShape(value.shape)}.`,
    )
  }
  if (value.mask && !isSequence)
    throw invalidArgument(`The ${variable.toString()} has no dynamic axis, so it takes no mask.`)
  const { data } = value
  const steps = totalSize(value.shape.slice(shape.length))
  if (!ArrayBuffer.isView(data) && data.format === 'csc' && data.columnStarts.length !== steps + 1) {
    throw invalidArgument(
      `The CSC data for the ${variable.toString()} must have a column for each of its ${steps} steps.`,
    )
  }
}

function sequenceLayout(plan: Plan, variable: Variable): Layout | null {
  return variable.dynamicAxes.length > 0 ? plan.layoutOf(variable) : null
}

export function rootGradientRows(plan: Plan, root: Variable, gradient: Value | number): FloatArray {
  const layout = sequenceLayout(plan, root)
  const shape = plan.shapeOf(root)
  if (typeof gradient === 'number') {
    const { precision } = plan.weights
    const rows = new hostArrayTypes[precision](plan.tensorOf(root).size).fill(gradient)
    return layout ? rowsOf(valueOfRows(rows, shape, layout, precision), layout) : rows
  }
  checkShape(root, shape, gradient)
  if (!layout) return gradient.toDense()
  if (!sameList(gradient.lengths(), lengthsIn(layout))) {
    throw invalidArgument(
      `The root gradient has sequences of ${gradient.lengths().join(', ')} steps, but the forward pass had ${lengthsIn(layout).join(', ')}.`,
    )
  }
  return rowsOf(gradient, layout)
}

/** `tensor` is the variable's value or gradient. */
export function valueOf(plan: Plan, variable: Variable, tensor: Tensor): Value {
  const { precision } = plan.weights
  const rows = tensor.read(new hostArrayTypes[precision](tensor.size))
  const layout = sequenceLayout(plan, variable)
  const shape = plan.shapeOf(variable)
  return layout ? valueOfRows(rows, shape, layout, precision) : new Value(shape, rows)
}

export function fill(storage: Value, value: Value, variable: Variable): Value {
  checkDataType(variable, storage)
  if (!ArrayBuffer.isView(storage.data) || !sameList(storage.shape, value.shape)) {
    throw invalidArgument(
      `Storage for the ${variable.toString()} must be dense with the shape ${describeShape(value.shape)}, but has ${describeShape(storage.shape)}.`,
    )
  }
  storage.data.set(value.toDense())
  storage.mask = value.mask
  return storage
}
