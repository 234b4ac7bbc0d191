// CNTK's HMM set, in three text files.
//   states:       a senone name a line
//   transitions:  name n, then (n + 1)^2 probabilities
//   tying:        unit topology senone...
import { InputError } from '../../schema/errors.ts'
import { expected, joinLines, parseCount, parseNumber, quoted, readLines, splitFields } from '../io/text.ts'
import { writeFileAtomically } from '../io/write.ts'
import { uniqueKeys } from '../keys.ts'
import { readLabelList, writeLabelList } from '../label-list.ts'

const mostStates = 3

export interface HmmTopology {
  readonly name: string
  /** Emitting states, 1 to 3. */
  readonly states: number
  /** [states + 1, states + 1], not logs. Rows: entry, then the states. Columns: the states, then exit. */
  readonly probabilities: Float64Array
}

/** A physical unit: all names with one topology and the same senones. */
export interface HmmUnit {
  /** The first of its names. */
  readonly name: string
  readonly topology: number
  readonly senones: readonly number[]
}

export interface HmmSet {
  readonly senones: readonly string[]
  readonly topologies: readonly HmmTopology[]
  readonly units: readonly HmmUnit[]
  /** Every name, aliases included, to its index in `units`. */
  readonly unitIds: ReadonlyMap<string, number>
}

export interface HmmFiles {
  readonly states: string
  readonly tying: string
  readonly transitions: string
}

export function readTopologies(file: string): HmmTopology[] {
  const requireUnique = uniqueKeys('topology')
  return Array.from(readLines(file), (line) => {
    const [name, count, ...values] = splitFields(line.text)
    requireUnique(name, line)
    const states = parseCount(count, 'a number of states', line, mostStates)
    if (states === 0) throw expected('at least one state', count, line)
    if (values.length !== (states + 1) ** 2) {
      throw expected(`${(states + 1) ** 2} probabilities for ${states} states`, String(values.length), line)
    }
    const probabilities = Float64Array.from(values, (value) => parseNumber(value, 'a probability', line))
    const negative = probabilities.findIndex((value) => value < 0)
    if (negative >= 0) throw expected('a probability, not its log', values[negative], line)
    return { name, states, probabilities }
  })
}

export function readHmmSet(files: HmmFiles): HmmSet {
  const states = readLabelList(files.states)
  const topologies = readTopologies(files.transitions)
  const topologyIds = new Map(topologies.map(({ name }, id) => [name, id]))
  const units: HmmUnit[] = []
  const unitIds = new Map<string, number>()
  const physicalIds = new Map<string, number>()
  const requireUnique = uniqueKeys('unit')
  for (const line of readLines(files.tying)) {
    const [name, topologyName = '', ...senoneNames] = splitFields(line.text)
    const find = (ids: ReadonlyMap<string, number>, what: string, wanted: string, list: string): number => {
      const id = ids.get(wanted)
      if (id !== undefined) return id
      throw new InputError(
        `the ${what} ${quoted(wanted)} is not in ${list}. Use the files of one model.`,
        line,
      )
    }
    requireUnique(name, line)
    const topology = find(topologyIds, 'topology', topologyName, files.transitions)
    if (senoneNames.length !== topologies[topology].states) {
      throw expected(
        `${topologies[topology].states} senones for ${topologyName}`,
        senoneNames.join(' '),
        line,
      )
    }
    const senones = senoneNames.map((senone) => find(states.ids, 'senone', senone, files.states))
    const identity = `${topology} ${senones.join(' ')}`
    const id = physicalIds.get(identity) ?? units.push({ name, topology, senones }) - 1
    physicalIds.set(identity, id)
    unitIds.set(name, id)
  }
  if (units.length === 0) throw expected('a unit on each line', undefined, { file: files.tying })
  return { senones: states.names, topologies, units, unitIds }
}

export function writeHmmSet(files: HmmFiles, { senones, topologies, units, unitIds }: HmmSet): void {
  writeLabelList(files.states, senones)
  const transitions = topologies.map(({ name, states, probabilities }) =>
    [name, states, ...probabilities].join(' '),
  )
  writeFileAtomically(files.transitions, joinLines(transitions))
  const tying = Array.from(unitIds, ([name, id]) =>
    [name, topologies[units[id].topology].name, ...units[id].senones.map((senone) => senones[senone])].join(
      ' ',
    ),
  )
  writeFileAtomically(files.tying, joinLines(tying))
}
