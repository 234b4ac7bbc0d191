// Acceptors in OpenFst's text form. A line is an arc, `from to label [cost]`, or a final state, `state [cost]`.
// The first line's state is the start. A cost is minus a natural log, and label 0 is an arc that takes no frame.
import { InputError } from '../../schema/errors.ts'
import { expected, parseCount, readLines, splitFields, type TextLine, toNumber } from '../io/text.ts'

/** States are numbered in the order in which they first appear, so the start is 0. Label n is class n - 1. */
export interface TextAcceptor {
  readonly arcFrom: Int32Array
  readonly arcTo: Int32Array
  readonly arcClass: Int32Array
  readonly arcLogWeight: Float64Array
  readonly finalLogWeight: Float64Array
}

function logWeightOf(cost: string | undefined, line: TextLine): number {
  if (cost === undefined) return 0
  const value = /^\+?inf(inity)?$/i.test(cost) ? Infinity : toNumber(cost)
  if (value === undefined || !(value > -Infinity)) throw expected('a cost', cost, line)
  return 0 - value
}

function classOf(field: string, classes: number | undefined, line: TextLine): number {
  const label = parseCount(field, 'a label number', line)
  if (label === 0)
    throw new InputError(
      'label 0 is an epsilon, but each arc must take a frame. Run fstrmepsilon first.',
      line,
    )
  if (classes !== undefined && label > classes)
    throw new InputError(
      `label ${label} stands for class ${label - 1}, but the scores have ${classes} classes.`,
      line,
    )
  return label - 1
}

/** With `classes`, a label beyond them is refused. */
export function readAcceptor(file: string, classes?: number): TextAcceptor {
  const states = new Map<number, number>()
  const stateOf = (field: string, line: TextLine): number => {
    const written = parseCount(field, 'a state number', line)
    if (!states.has(written)) states.set(written, states.size)
    return states.get(written) ?? 0
  }
  const [from, to, labels, weights]: number[][] = [[], [], [], []]
  const finals = new Map<number, number>()
  for (const line of readLines(file)) {
    const fields = splitFields(line.text)
    if (fields.length > 4) {
      throw new InputError(
        `has ${fields.length} fields, but an acceptor's arc is "from to label cost". Print it with fstprint --acceptor.`,
        line,
      )
    }
    const state = stateOf(fields[0], line)
    if (fields.length <= 2) {
      finals.set(state, logWeightOf(fields.at(1), line))
      continue
    }
    from.push(state)
    to.push(stateOf(fields[1], line))
    labels.push(classOf(fields[2], classes, line))
    weights.push(logWeightOf(fields.at(3), line))
  }
  if (finals.size === 0)
    throw new InputError('the graph has no final state. Give each on a line of its own, as "state [cost]".', {
      file,
    })
  return {
    arcFrom: Int32Array.from(from),
    arcTo: Int32Array.from(to),
    arcClass: Int32Array.from(labels),
    arcLogWeight: Float64Array.from(weights),
    finalLogWeight: Float64Array.from({ length: states.size }, (_, state) => finals.get(state) ?? -Infinity),
  }
}
