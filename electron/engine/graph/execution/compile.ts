import { logicError } from '../errors.ts'
import { inferTypes } from '../inference.ts'
import type { Operation } from '../operation.ts'
import { operandsOf, operationOf } from '../primitive.ts'
import { type Block, schedule } from './schedule.ts'
import { type Shape, totalSize } from '../shape.ts'
import { postOrder, usersOf, variablesUnder } from '../traversal.ts'
import type { Variable } from '../variable.ts'
import { namer } from './weights.ts'

/** A variable with all that is known about it before any data comes. */
export interface Node {
  readonly variable: Variable
  /** Unique in the plan. Names carried state and seeds dropout. */
  readonly name: string
  readonly operation: Operation | null
  readonly operands: Node[]
  readonly shape: Shape
  readonly size: number
  readonly axis: string | null
  /** Whether it lies on a path from a parameter, or an input that wants a gradient, to the loss. */
  readonly needsGradient: boolean
}

export interface Program {
  /** Operands first. */
  readonly nodes: ReadonlyMap<Variable, Node>
  readonly blocks: readonly Block<Node>[]
}

export function compile(
  roots: readonly Variable[],
  loss: Variable | undefined,
  inputShapes: ReadonlyMap<Variable, Shape> | undefined,
): Program {
  const variables = variablesUnder(roots)
  const placeholder = variables.find((variable) => variable.is('placeholder'))
  if (placeholder) {
    throw logicError(`The ${placeholder.toString()} is still in the graph. Call replacePlaceholders first.`)
  }
  for (const variable of variables) operationOf(variable)?.checkOperands?.(operandsOf(variable))
  const blocks = schedule(variables)
  const typeOf = inferTypes(variables, inputShapes)
  const differentiated = onGradientPath(loss)

  const uniqueName = namer()
  const nodes = new Map<Variable, Node>()
  for (const variable of blocks.flatMap(({ members }) => members)) {
    const { shape, dynamicAxes } = typeOf(variable)
    if (dynamicAxes.length > 1) {
      throw logicError(
        `The ${variable.toString()} has ${dynamicAxes.length} dynamic axes; only one can be run.`,
      )
    }
    const operation = operationOf(variable)
    nodes.set(variable, {
      variable,
      name: uniqueName(variable.name || (operation?.name ?? variable.kind)),
      operation,
      operands: [],
      shape,
      size: totalSize(shape),
      axis: dynamicAxes[0] ?? null,
      needsGradient: differentiated.has(variable),
    })
  }
  const nodesOf = (some: readonly Variable[]): Node[] => some.flatMap((variable) => nodes.get(variable) ?? [])
  for (const node of nodes.values()) node.operands.push(...nodesOf(operandsOf(node.variable)))
  return { nodes, blocks: blocks.map(({ members, loop }) => ({ members: nodesOf(members), loop })) }
}

function onGradientPath(loss: Variable | undefined): Set<Variable> {
  const variables = variablesUnder(loss ? [loss] : [])
  const sources = variables.filter((leaf) => leaf.is('parameter') || (leaf.is('input') && leaf.needsGradient))
  return new Set(postOrder(sources, usersOf(variables)))
}
