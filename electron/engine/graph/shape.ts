import { invalidArgument, runtimeError } from './errors.ts'

/** Column-major: the first axis varies fastest, so [m, k] lies in memory as k rows of m. `[]` is a scalar. */
export type Shape = readonly number[]

/** A dimension that is not known yet. */
export const inferred = -1

export function describeShape(shape: Shape): string {
  return `[${shape.map((size) => (size === inferred ? '?' : size)).join(', ')}]`
}

/** A private copy of a caller's shape. */
export function checkedShape(shape: Shape): Shape {
  if (!shape.every((size) => size === inferred || (Number.isInteger(size) && size > 0))) {
    throw invalidArgument(`The shape [${shape.join(', ')}] must hold positive whole numbers or "inferred".`)
  }
  return Object.freeze([...shape])
}

export function totalSize(shape: Shape): number {
  if (shape.includes(inferred)) {
    throw runtimeError(
      `The shape ${describeShape(shape)} has an inferred dimension, so it has no total size.`,
    )
  }
  return shape.reduce((product, size) => product * size, 1)
}

export function sameList<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.length === b.length && a.every((item, index) => item === b[index])
}

/** Whether `actual` is `declared` with some inferred dimensions filled in. */
export function fitsShape(actual: Shape, declared: Shape): boolean {
  return (
    actual.length === declared.length &&
    declared.every((size, axis) => size === inferred || size === actual[axis])
  )
}

/** Aligns the shapes on their first axes. Unlike in NumPy, a size of 1 does not stretch. */
export function broadcast(operation: string, a: Shape, b: Shape): Shape {
  const [shorter, longer] = a.length <= b.length ? [a, b] : [b, a]
  return longer.map((size, axis) => {
    const other = shorter[axis] ?? size
    if (size === inferred) return other
    if (other === inferred || other === size) return size
    throw runtimeError(
      `${operation}: shapes ${describeShape(a)} and ${describeShape(b)} differ on axis ${axis}. ` +
        'Shapes are aligned on their first axes, and a size of 1 does not stretch.',
    )
  })
}
