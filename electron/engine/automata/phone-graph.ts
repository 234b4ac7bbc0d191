// A graph of phones, and its expansion into the states of their HMMs. Where a phone's unit depends on its neighbours,
// it gets a copy for each unit that they call for.
import { type AlignmentGraph, junctionClass, unknownSpeechClass } from '../backend/alignment-kernels.ts'
import { groupBy } from '../formats/word-lattice.ts'
import type { Speller, Unit } from '../text/speller.ts'

/** In place of a node: where paths come from and go to. */
export const outside = -1

/** The flags of `ExpandedGraph.ports`. */
export const entryPort = 1
export const exitPort = 2

/** One copy of a node's HMM. */
export interface Copy {
  readonly node: number
  readonly unit: Unit
}

export interface ExpandedGraph {
  readonly graph: AlignmentGraph
  readonly copies: readonly Copy[]
  /** For each state, like `ports`. */
  readonly copyOf: Int32Array
  /** Whether a path may enter or leave the copy by this state. */
  readonly ports: Uint8Array
}

interface Link {
  readonly from: number
  readonly to: number
  readonly logProb: number
}

interface PlacedCopy extends Copy {
  readonly firstState: number
  /** The neighbouring phones for which it is the right one. */
  readonly lefts: number[]
  readonly rights: number[]
}

/** A unit's possible moves as natural logs. `outside` stands for its entry and its exit. */
type Moves = Record<'entries' | 'inner' | 'exits', Link[]>

const specialUnits = new Map<number, Unit>([
  [junctionClass, { name: '', classes: [junctionClass], probabilities: [1, 0, 0, 1] }],
  [unknownSpeechClass, { name: '', classes: [unknownSpeechClass], probabilities: [1, 0, 1, 1] }],
])
const knownMoves = new WeakMap<Unit['probabilities'], Moves>()

function movesOf({ classes, probabilities }: Unit): Moves {
  const known = knownMoves.get(probabilities)
  if (known) return known
  const moves: Moves = { entries: [], inner: [], exits: [] }
  const width = classes.length + 1
  for (let at = 0; at < width * width; at++) {
    const [from, to] = [Math.floor(at / width) - 1, at % width === classes.length ? outside : at % width]
    if (probabilities[at] === 0 || (from === outside && to === outside)) continue
    const kind = from === outside ? 'entries' : to === outside ? 'exits' : 'inner'
    moves[kind].push({ from, to, logProb: Math.log(probabilities[at]) })
  }
  knownMoves.set(probabilities, moves)
  return moves
}

function addNew(list: number[], value: number): void {
  if (!list.includes(value)) list.push(value)
}

export class PhoneGraph {
  /** For each node. */
  private readonly units: number[] = []
  private readonly links: Link[] = []

  constructor(private readonly speller: Speller) {}

  /** `unit` is one of the speller's, or the class of a junction or of unknown speech. Returns the node's number. */
  add(unit: number): number {
    return this.units.push(unit) - 1
  }

  link(from: number, to: number, logProb: number): void {
    this.links.push({ from, to, logProb })
  }

  expand(): ExpandedGraph {
    const copiesOfNode = this.placeCopies()
    const copies = copiesOfNode.flat()
    const classOf: number[] = []
    const copyOf: number[] = []
    const arcs: Link[] = []
    copies.forEach(({ unit, firstState }, copy) => {
      for (const emitted of unit.classes) copyOf[classOf.push(emitted) - 1] = copy
      for (const { from, to, logProb } of movesOf(unit).inner)
        arcs.push({ from: firstState + from, to: firstState + to, logProb })
    })
    const ports = new Uint8Array(classOf.length)
    const startLogProb = new Float32Array(classOf.length).fill(-Infinity)
    const endLogProb = startLogProb.slice()
    for (const { from, to, logProb } of this.links) {
      const [left, right] = [this.phoneOf(from), this.phoneOf(to)]
      const exits = portsOf(copiesOfNode[from], 'exits', right)
      const entries = portsOf(copiesOfNode[to], 'entries', left)
      for (const exit of exits) {
        for (const entry of entries) {
          const total = exit.logProb + logProb + entry.logProb
          if (from !== outside) ports[exit.state] |= exitPort
          if (to !== outside) ports[entry.state] |= entryPort
          if (from === outside) startLogProb[entry.state] = total
          else if (to === outside) endLogProb[exit.state] = total
          else if (!this.wouldMerge(classOf[exit.state], classOf[entry.state]))
            arcs.push({ from: exit.state, to: entry.state, logProb: total })
        }
      }
    }
    const graph = {
      classOf: Int32Array.from(classOf),
      ...bySource(arcs, classOf.length),
      startLogProb,
      endLogProb,
    }
    return { graph, copies, copyOf: Int32Array.from(copyOf), ports }
  }

  /** Under CTC two equal labels with no blank between them read as one. */
  private wouldMerge(before: number, after: number): boolean {
    return this.speller.blank !== undefined && before === after && before >= 0
  }

  /** As a neighbour, whatever is no phone counts as silence. */
  private phoneOf(node: number): number {
    const { crossWord } = this.speller
    if (!crossWord) return 0
    return node === outside || this.units[node] < 0
      ? crossWord.silence
      : crossWord.phoneOfUnit[this.units[node]]
  }

  private placeCopies(): PlacedCopy[][] {
    const { crossWord, units } = this.speller
    const lefts = this.units.map((): number[] => [])
    const rights = this.units.map((): number[] => [])
    for (const { from, to } of this.links) {
      if (from !== outside) addNew(rights[from], this.phoneOf(to))
      if (to !== outside) addNew(lefts[to], this.phoneOf(from))
    }
    let states = 0
    return this.units.map((own, node) => {
      const copies: PlacedCopy[] = []
      for (const left of lefts[node]) {
        for (const right of rights[node]) {
          const unit =
            specialUnits.get(own) ?? units[crossWord?.unitOf(left, this.phoneOf(node), right) ?? own]
          // A tree asks about one side at a time, so a unit suits any of its lefts with any of its rights.
          let copy = copies.find((each) => each.unit === unit)
          if (!copy) {
            copies.push((copy = { node, unit, firstState: states, lefts: [], rights: [] }))
            states += unit.classes.length
          }
          addNew(copy.lefts, left)
          addNew(copy.rights, right)
        }
      }
      return copies
    })
  }
}

interface Port {
  readonly state: number
  readonly logProb: number
}

const outsidePorts: readonly Port[] = [{ state: outside, logProb: 0 }]

/** The states by which a path enters a node from `neighbour`, or leaves it for `neighbour`. */
function portsOf(
  copies: readonly PlacedCopy[] | undefined,
  kind: 'entries' | 'exits',
  neighbour: number,
): readonly Port[] {
  if (!copies) return outsidePorts
  const ports: Port[] = []
  for (const { unit, firstState, lefts, rights } of copies) {
    if (!(kind === 'entries' ? lefts : rights).includes(neighbour)) continue
    for (const { from, to, logProb } of movesOf(unit)[kind])
      ports.push({ state: firstState + (kind === 'entries' ? to : from), logProb })
  }
  return ports
}

function bySource(
  arcs: readonly Link[],
  states: number,
): Pick<AlignmentGraph, 'firstArc' | 'arcTarget' | 'arcLogProb'> {
  const { starts, order } = groupBy(
    new Int32Array(arcs.length).map((_, arc) => arcs[arc].from),
    states,
  )
  return {
    firstArc: starts,
    arcTarget: order.map((arc) => arcs[arc].to),
    arcLogProb: new Float32Array(arcs.length).map((_, at) => arcs[order[at]].logProb),
  }
}
