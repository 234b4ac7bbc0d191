import { invalidArgument } from './errors.ts'
import { Variable } from './variable.ts'

/** A function with one output can stand for that output. */
export type Operand = Variable | { readonly output: Variable }

export function variableOf(operand: Operand): Variable {
  // Users' modules are plain JavaScript, and may pass anything.
  const variable: unknown = operand instanceof Variable ? operand : operand?.output
  if (variable instanceof Variable) return variable
  throw invalidArgument(
    'An operand must be a variable or a function, made by this copy of the library. Put a number in a Constant.',
  )
}
