import { InputError } from '../schema/errors.ts'

/** CNTK's three classes of error. */
export type GraphErrorKind = 'invalidArgument' | 'runtime' | 'logic'

/** A graph was built or run in a way that cannot work. */
export class GraphError extends InputError {
  constructor(
    readonly kind: GraphErrorKind,
    message: string,
  ) {
    super(message)
  }
}

export const invalidArgument = (message: string): GraphError => new GraphError('invalidArgument', message)
export const runtimeError = (message: string): GraphError => new GraphError('runtime', message)
export const logicError = (message: string): GraphError => new GraphError('logic', message)

export function checkCount(what: string, value: number): void {
  if (!Number.isInteger(value) || value < 1) {
    throw invalidArgument(`${what} must be a whole number of at least 1, but is ${value}.`)
  }
}

/** A copy of the frame offsets of a window or a convolution. */
export function checkedOffsets(operation: string, offsets: readonly number[]): number[] {
  if (offsets.length > 0 && offsets.every(Number.isInteger)) return [...offsets]
  throw invalidArgument(
    `${operation}: the offsets must be one or more whole numbers, but are [${offsets.join(', ')}].`,
  )
}
