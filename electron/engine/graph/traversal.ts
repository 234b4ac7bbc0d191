import { operandsOf } from './primitive.ts'
import type { Variable } from './variable.ts'

/** Depth first, each item after those it leads to (but for cycles). Not recursive, as a graph may be deep. */
export function postOrder<T>(roots: Iterable<T>, next: (item: T) => readonly T[], seen = new Set<T>()): T[] {
  const order: T[] = []
  const path: { item: T; rest: Iterator<T> }[] = []
  const enter = (item: T): void => {
    if (seen.has(item)) return
    seen.add(item)
    path.push({ item, rest: next(item).values() })
  }
  for (const root of roots) {
    enter(root)
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const following = top.rest.next()
      if (!following.done) enter(following.value)
      else {
        order.push(top.item)
        path.pop()
      }
    }
  }
  return order
}

/** Every variable that the roots depend on, once, operands first. */
export function variablesUnder(roots: readonly Variable[]): Variable[] {
  return postOrder(roots, operandsOf)
}

/** For each variable, those that take it as an operand. */
export function usersOf(variables: readonly Variable[]): (variable: Variable) => readonly Variable[] {
  const users = new Map(variables.map((variable) => [variable, [] as Variable[]]))
  for (const user of variables) for (const operand of operandsOf(user)) users.get(operand)?.push(user)
  return (variable) => users.get(variable) ?? []
}
