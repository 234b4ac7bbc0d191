import { invalidArgument, logicError } from '../errors.ts'
import { operandsOf, operationOf } from '../primitive.ts'
import { postOrder, usersOf } from '../traversal.ts'
import type { Variable } from '../variable.ts'

/** One variable computed over the whole minibatch, or a loop's variables computed in order at each step. */
export interface Block<Member = Variable> {
  readonly members: readonly Member[]
  readonly loop: 'forwards' | 'backwards' | null
}

/** Orders the variables (given operands first) for running. Loops are the strongly connected components. */
export function schedule(variables: readonly Variable[]): Block[] {
  const users = usersOf(variables)
  const seen = new Set<Variable>()
  const blocks: Block[] = []
  for (const variable of variables.toReversed()) {
    const component = postOrder([variable], users, seen)
    if (component.length > 1 || (component.length === 1 && operandsOf(variable).includes(variable))) {
      blocks.push(loopOf(component))
    } else if (component.length === 1) blocks.push({ members: component, loop: null })
  }
  return blocks.reverse()
}

function delayOf(variable: Variable): number {
  const time = operationOf(variable)?.time
  return time?.kind === 'delay' ? time.offset : 0
}

function loopOf(component: readonly Variable[]): Block {
  const names = [...new Set(component.map((variable) => operationOf(variable)?.name))].join(', ')
  const directions = new Set(component.map((variable) => Math.sign(delayOf(variable))))
  directions.delete(0)
  if (directions.size === 0) {
    throw logicError(`The cycle through ${names} has no delay. Put a PastValue or FutureValue in it.`)
  }
  if (directions.size > 1) {
    throw invalidArgument(
      `The loop through ${names} looks into both the past and the future. Make it two loops.`,
    )
  }
  for (const operation of component.map(operationOf)) {
    if (operation && operation.time.kind !== 'frame' && operation.time.kind !== 'delay') {
      throw invalidArgument(`${operation.name} needs whole sequences, so it cannot be part of a loop.`)
    }
  }

  const inside = new Set(component)
  const sameStepOperands = (variable: Variable): Variable[] =>
    delayOf(variable) === 0 ? operandsOf(variable).filter((operand) => inside.has(operand)) : []
  const members = postOrder(component, sameStepOperands)
  const computed = new Set<Variable>()
  for (const member of members) {
    if (!sameStepOperands(member).every((operand) => computed.has(operand))) {
      throw invalidArgument(
        `A cycle in the loop through ${names} is closed at ${operationOf(member)?.name}. Every cycle must pass through a delay.`,
      )
    }
    computed.add(member)
  }
  return { members, loop: directions.has(-1) ? 'forwards' : 'backwards' }
}
