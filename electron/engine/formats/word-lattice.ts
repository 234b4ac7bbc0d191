import { InputError, type Place } from '../schema/errors.ts'

/**
 * A lattice from an SLF file or a CNTK archive. Node 0 is the start and the last node the end; every arc goes to a
 * higher node, and arcs are sorted by the node that they go to. There may be no arcs, or no complete path.
 * An arc without units may go back in time, as some of Sphinx's do.
 */
export interface WordLattice {
  readonly nodeFrames: Int32Array
  readonly arcFrom: Int32Array
  readonly arcTo: Int32Array
  /** Natural logs, unscaled, higher is better; 0 where the file has none. */
  readonly arcLm: Float32Array
  readonly arcAcoustic: Float32Array
  /** An index into `wordNames`, or -1. A word on a node belongs to the arcs that end there. */
  readonly arcWord: Int32Array
  /** [arcs + 1]: arc a owns `units` from arcUnitStart[a] up to the next arc's start. If it has any, they fill its frames. */
  readonly arcUnitStart: Int32Array
  /** Indices into `unitNames`. */
  readonly units: Int32Array
  /** The length of each of `units`; may be 0. */
  readonly unitFrames: Int32Array
  /** May hold names that no arc uses. */
  readonly unitNames: readonly string[]
  readonly wordNames: readonly string[]
  /** From the header; they enter no score. */
  readonly lmScale: number
  readonly wordPenalty: number
}

/** The frame of the end node. */
export function latticeFrames(lattice: WordLattice): number {
  return lattice.nodeFrames.at(-1) ?? 0
}

/** A stable counting sort: the items of group g are order[starts[g]] up to starts[g + 1]. */
export function groupBy(groupOfItem: Int32Array, groups: number): { starts: Int32Array; order: Int32Array } {
  const starts = new Int32Array(groups + 1)
  for (let item = 0; item < groupOfItem.length; item++) starts[groupOfItem[item] + 1]++
  for (let group = 0; group < groups; group++) starts[group + 1] += starts[group]
  const next = starts.slice()
  const order = new Int32Array(groupOfItem.length)
  for (let item = 0; item < order.length; item++) order[next[groupOfItem[item]]++] = item
  return { starts, order }
}

/** The nodes in an order in which every arc goes forward. Throws if there is a cycle. */
export function topologicalOrder(
  nodes: number,
  arcFrom: Int32Array,
  arcTo: Int32Array,
  place: Place,
): Int32Array {
  const { starts, order: arcs } = groupBy(arcFrom, nodes)
  const waiting = new Int32Array(nodes)
  for (let arc = 0; arc < arcTo.length; arc++) waiting[arcTo[arc]]++
  const order = new Int32Array(nodes)
  let placed = 0
  for (let node = 0; node < nodes; node++) if (waiting[node] === 0) order[placed++] = node
  for (let done = 0; done < placed; done++) {
    for (let at = starts[order[done]]; at < starts[order[done] + 1]; at++) {
      if (--waiting[arcTo[arcs[at]]] === 0) order[placed++] = arcTo[arcs[at]]
    }
  }
  if (placed < nodes) {
    const node = waiting.findIndex((count) => count > 0)
    throw new InputError(`the lattice has a cycle, at or before node ${node}. Make the lattice again.`, place)
  }
  return order
}

export interface LatticeEnds {
  readonly start?: number
  readonly end?: number
}

/** Of the nodes that no arc enters the earliest starts, and of those that no arc leaves the latest ends. */
function findEnds(
  { nodeFrames, arcFrom, arcTo }: WordLattice,
  named: LatticeEnds,
  place: Place,
): Required<LatticeEnds> {
  const entered = new Uint8Array(nodeFrames.length)
  const left = new Uint8Array(nodeFrames.length)
  for (const node of arcTo) entered[node] = 1
  for (const node of arcFrom) left[node] = 1
  const pick = (role: 'start' | 'end', barred: Uint8Array, joined: Uint8Array, direction: number): number => {
    let best = named[role] ?? -1
    if (best >= 0) {
      if (barred[best] === 0) return best
      throw new InputError(
        `node ${best} cannot be the lattice's ${role}. Correct ${role}= in the header.`,
        place,
      )
    }
    let rival = -1
    nodeFrames.forEach((frame, node) => {
      if (barred[node]) return
      const lead = best < 0 ? 1 : direction * (frame - nodeFrames[best]) || joined[node] - joined[best]
      if (lead > 0) [best, rival] = [node, -1]
      else if (lead === 0 && joined[node]) rival = node
    })
    if (rival < 0) return best
    throw new InputError(
      `nodes ${best} and ${rival} could both ${role} the lattice. Join them in one node.`,
      place,
    )
  }
  return { start: pick('start', entered, left, -1), end: pick('end', left, entered, 1) }
}

function renumber(lattice: WordLattice, oldNodes: Int32Array): WordLattice {
  const newNode = new Int32Array(oldNodes.length)
  oldNodes.forEach((node, index) => (newNode[node] = index))
  const arcTo = lattice.arcTo.map((node) => newNode[node])
  const { order } = groupBy(arcTo, oldNodes.length)
  const arcUnitStart = new Int32Array(order.length + 1)
  const oldUnits = new Int32Array(lattice.units.length)
  order.forEach((arc, index) => {
    let at = arcUnitStart[index]
    for (let unit = lattice.arcUnitStart[arc]; unit < lattice.arcUnitStart[arc + 1]; unit++)
      oldUnits[at++] = unit
    arcUnitStart[index + 1] = at
  })
  return {
    ...lattice,
    nodeFrames: oldNodes.map((node) => lattice.nodeFrames[node]),
    arcFrom: order.map((arc) => newNode[lattice.arcFrom[arc]]),
    arcTo: order.map((arc) => arcTo[arc]),
    arcLm: Float32Array.from(order, (arc) => lattice.arcLm[arc]),
    arcAcoustic: Float32Array.from(order, (arc) => lattice.arcAcoustic[arc]),
    arcWord: order.map((arc) => lattice.arcWord[arc]),
    arcUnitStart,
    units: oldUnits.map((unit) => lattice.units[unit]),
    unitFrames: oldUnits.map((unit) => lattice.unitFrames[unit]),
  }
}

function checkArcFrames(lattice: WordLattice, placeOfArc: (arc: number) => Place): void {
  const { nodeFrames, arcFrom, arcTo, arcUnitStart, unitFrames } = lattice
  for (let arc = 0; arc < arcFrom.length; arc++) {
    const span = nodeFrames[arcTo[arc]] - nodeFrames[arcFrom[arc]]
    let filled = 0
    for (let unit = arcUnitStart[arc]; unit < arcUnitStart[arc + 1]; unit++) filled += unitFrames[unit]
    if (filled === span || arcUnitStart[arc] === arcUnitStart[arc + 1]) continue
    const fault = span < 0 ? 'goes back in time' : `spans ${span} frames, but its units add up to ${filled}`
    throw new InputError(
      `the arc from node ${arcFrom[arc]} to node ${arcTo[arc]} ${fault}. Make the lattice again.`,
      placeOfArc(arc),
    )
  }
}

/** Checks a lattice whose nodes and arcs are in any order, and puts them in the order that `WordLattice` promises. */
export function orderLattice(
  lattice: WordLattice,
  place: Place,
  named: LatticeEnds = {},
  placeOfArc: (arc: number) => Place = () => place,
): WordLattice {
  const { nodeFrames, arcFrom, arcTo } = lattice
  const nodes = nodeFrames.length
  let forward = true
  let sorted = true
  for (let arc = 0; arc < arcFrom.length; arc++) {
    const highest = Math.max(arcFrom[arc], arcTo[arc])
    if (highest >= nodes) {
      throw new InputError(
        `an arc names node ${highest}, but there are ${nodes}. Make the lattice again.`,
        placeOfArc(arc),
      )
    }
    forward &&= arcFrom[arc] < arcTo[arc]
    sorted &&= arc === 0 || arcTo[arc - 1] <= arcTo[arc]
  }
  const order = forward ? nodeFrames.map((_, node) => node) : topologicalOrder(nodes, arcFrom, arcTo, place)
  checkArcFrames(lattice, placeOfArc)
  if (arcFrom.length === 0) return lattice
  const { start, end } = findEnds(lattice, named, place)
  if (start === end) throw new InputError('the lattice has no complete path. Make it again.', place)
  if (forward && sorted && start === 0 && end === nodes - 1) return lattice

  const inner = [...order].filter((node) => node !== start && node !== end)
  // A stable sort by frame keeps every arc going forward, unless one goes back in time.
  if (arcFrom.every((from, arc) => nodeFrames[from] <= nodeFrames[arcTo[arc]]))
    inner.sort((a, b) => nodeFrames[a] - nodeFrames[b])
  return renumber(lattice, Int32Array.from([start, ...inner, end]))
}
