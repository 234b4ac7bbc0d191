import { GraphError, logicError } from './errors.ts'
import { operandsOf, operationOf, outputType } from './primitive.ts'
import { describeShape, fitsShape, sameList, type Shape } from './shape.ts'
import type { Variable, VariableType } from './variable.ts'

/**
 * Works out every type again from the leaves; `variables` has operands first. What is learnt inside a loop comes round
 * to its start only in the next sweep, hence the repetition.
 */
export function inferTypes(
  variables: readonly Variable[],
  leafShapes: ReadonlyMap<Variable, Shape> = new Map(),
): (variable: Variable) => VariableType {
  const types = new Map<Variable, VariableType>()
  const typeOf = (variable: Variable): VariableType => types.get(variable) ?? variable.type
  for (const [leaf, shape] of leafShapes) types.set(leaf, { ...leaf.type, shape })

  for (let sweep = 0; sweep <= variables.length; sweep++) {
    let changed = false
    for (const variable of variables) {
      const type = computedType(variable, typeOf)
      changed ||= !sameType(type, typeOf(variable))
      types.set(variable, type)
    }
    if (!changed) return typeOf
  }
  throw logicError('A loop changes its own frame rate. Subsample before or after the loop.')
}

function computedType(variable: Variable, typeOf: (variable: Variable) => VariableType): VariableType {
  const operation = operationOf(variable)
  if (!operation) return typeOf(variable)
  const declared = `${operation.name} was declared with the shape ${describeShape(variable.shape)}`
  let type: VariableType
  try {
    type = outputType(operation, operandsOf(variable).map(typeOf))
  } catch (error) {
    if (!(error instanceof GraphError) || error.kind !== 'runtime') throw error
    throw logicError(`${declared}, which its operands no longer give. ${error.message}`)
  }
  if (!fitsShape(type.shape, variable.shape)) {
    throw logicError(`${declared}, but computes ${describeShape(type.shape)}.`)
  }
  return type
}

function sameType(a: VariableType, b: VariableType): boolean {
  return a.dataType === b.dataType && sameList(a.shape, b.shape) && sameList(a.dynamicAxes, b.dynamicAxes)
}
