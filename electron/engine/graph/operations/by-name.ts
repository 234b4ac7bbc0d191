import { invalidArgument, logicError } from '../errors.ts'
import { combine, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import { futureValue, pastValue } from './delay.ts'
import { elementTimes, exp, plus, sigmoid, tanh } from './elementwise.ts'
import { times } from './linear.ts'
import { classificationError, crossEntropyWithSoftmax, reduceSum } from './reductions.ts'

export interface PrimitiveOptions extends Named {
  /** Of a delay. Default: 1. */
  readonly step?: number
}

type Builder = readonly [
  operands: number | 'any',
  build: (operands: readonly Operand[], options: PrimitiveOptions) => GraphFunction,
]

const unary = (f: typeof sigmoid): Builder => [1, ([x], options) => f(x, options)]
const binary = (f: typeof plus): Builder => [2, ([a, b], options) => f(a, b, options)]
const delay = (f: typeof pastValue): Builder => [
  2,
  ([initial, x], options) => f(initial, x, options.step, options),
]

const builders = new Map<string, Builder>([
  ['Plus', binary(plus)],
  ['Times', binary(times)],
  ['Sigmoid', unary(sigmoid)],
  ['Tanh', unary(tanh)],
  ['Combine', ['any', combine]],
  ['CrossEntropyWithSoftmax', binary(crossEntropyWithSoftmax)],
  ['ClassificationError', binary(classificationError)],
  ['Exp', unary(exp)],
  ['PastValue', delay(pastValue)],
  ['FutureValue', delay(futureValue)],
  ['ElementTimes', binary(elementTimes)],
  ['ReduceSum', unary(reduceSum)],
])

/** One of CNTK's twelve operations by its name there, for graphs that are read from a description. */
export function primitive(
  operation: string,
  operands: readonly Operand[],
  options: PrimitiveOptions = {},
): GraphFunction {
  const builder = builders.get(operation)
  if (!builder)
    throw logicError(`Unknown operation "${operation}". Use one of ${[...builders.keys()].join(', ')}.`)
  const [count, build] = builder
  if (count !== 'any' && count !== operands.length) {
    throw invalidArgument(`${operation} takes ${count} operands, but got ${operands.length}.`)
  }
  return build(operands, options)
}
