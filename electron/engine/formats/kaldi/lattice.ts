// Kaldi lattices of either kind, put in order and given times.
import { InputError, type Place } from '../../schema/errors.ts'
import { groupBy, topologicalOrder } from '../word-lattice.ts'
import { locateObjects, readObjectAt } from './archive.ts'
import { finalTarget, readStoredFst, type StoredFst } from './fst.ts'

/**
 * Node 0 is the start. The last node is an added end, and each final weight is an arc to it. Every arc goes to a higher
 * node, arcs are sorted by the node that they go to, and each lies on a complete path: with none, there are no arcs.
 */
export interface KaldiLattice {
  readonly nodeFrames: Int32Array
  readonly arcFrom: Int32Array
  readonly arcTo: Int32Array
  /** A word id, or 0. Words, costs and frames are not in step: only sums over whole paths mean anything. */
  readonly arcWord: Int32Array
  /** Negated natural logs: lower is better. The acoustic cost is unscaled. */
  readonly arcGraphCost: Float32Array
  readonly arcAcousticCost: Float32Array
  /** [arcs + 1]: arc a owns `transitionIds` from arcIdStart[a] up to the next arc's start, one a frame. */
  readonly arcIdStart: Int32Array
  readonly transitionIds: Int32Array
  /** As the file has it. */
  readonly stored: { readonly kind: 'lattice' | 'compact'; readonly states: number; readonly arcs: number }
}

export interface KaldiLatticeEntry {
  readonly key: string
  readonly file: string
  /** Reads the lattice; nothing is kept between calls. */
  load(): KaldiLattice
}

/** `values[index]` for each of `indices`. A typed array's own `map` is several times slower. */
function pick<Values extends Int32Array | Float32Array>(values: Values, indices: Int32Array): Values {
  const picked = new (values.constructor as new (length: number) => Values)(indices.length)
  for (let at = 0; at < indices.length; at++) picked[at] = values[indices[at]]
  return picked
}

/** Gives each of `states` its place among them, in `rank`. */
function rankStates(states: Int32Array, rank: Int32Array): Int32Array {
  for (let place = 0; place < states.length; place++) rank[states[place]] = place
  return rank
}

interface Arcs {
  readonly from: Int32Array
  /** A final weight goes to the added end. */
  readonly to: Int32Array
  readonly graphCost: Float32Array
  /** [arcs + 1] */
  readonly idStart: Int32Array
}

function arcsOf(fst: StoredFst, place: Place): Arcs {
  const [to, graphCost] = [fst.to.toArray(), fst.graphCost.view()]
  for (let arc = 0; arc < to.length; arc++) {
    if (to[arc] === finalTarget) to[arc] = fst.states
    if (!(graphCost[arc] > -Infinity))
      throw new InputError('a graph cost in the lattice is not a number. Make the lattice again.', place)
  }
  return { from: fst.from.view(), to, graphCost, idStart: fst.idStart.view() }
}

/** Those of the `sorted` arcs by which the state `end` can be reached. */
function leadingTo(end: number, { from, to, graphCost }: Arcs, sorted: Int32Array): Int32Array {
  const reachesEnd = new Uint8Array(end + 1).fill(1, end)
  const kept = new Int32Array(sorted.length)
  let first = sorted.length
  for (let at = sorted.length - 1; at >= 0; at--) {
    const arc = sorted[at]
    if (reachesEnd[to[arc]] === 0 || graphCost[arc] === Infinity) continue
    reachesEnd[from[arc]] = 1
    kept[--first] = arc
  }
  return kept.subarray(first)
}

/** Those of the `sorted` arcs that can be reached from a state with a frame. It fills in `frameOf`, which is -1 for the others. */
function timeArcs(
  { from, to, idStart }: Arcs,
  sorted: Int32Array,
  frameOf: Int32Array,
  place: Place,
): Int32Array {
  const kept = new Int32Array(sorted.length)
  let count = 0
  for (let at = 0; at < sorted.length; at++) {
    const arc = sorted[at]
    if (frameOf[from[arc]] < 0) continue
    const frame = frameOf[from[arc]] + idStart[arc + 1] - idStart[arc]
    if (frameOf[to[arc]] >= 0 && frameOf[to[arc]] !== frame) {
      throw new InputError(
        `paths of ${frameOf[to[arc]]} and ${frame} frames meet in the lattice. Make it again, with its alignments.`,
        place,
      )
    }
    frameOf[to[arc]] = frame
    kept[count++] = arc
  }
  return kept.subarray(0, count)
}

function idsOf(
  kept: Int32Array,
  idStart: Int32Array,
  ids: Int32Array,
): Pick<KaldiLattice, 'arcIdStart' | 'transitionIds'> {
  const arcIdStart = new Int32Array(kept.length + 1)
  const transitionIds = new Int32Array(ids.length)
  let count = 0
  for (let at = 0; at < kept.length; at++) {
    for (let id = idStart[kept[at]]; id < idStart[kept[at] + 1]; id++) transitionIds[count++] = ids[id]
    arcIdStart[at + 1] = count
  }
  return { arcIdStart, transitionIds: transitionIds.subarray(0, count) }
}

function orderFst(fst: StoredFst, place: Place): KaldiLattice {
  const end = fst.states
  const arcs = arcsOf(fst, place)
  const states = topologicalOrder(end + 1, arcs.from, arcs.to, place)
  const rank = rankStates(states, new Int32Array(end + 1))
  const sorted = groupBy(pick(rank, arcs.to), end + 1).order

  const frameOf = new Int32Array(end + 1).fill(-1)
  if (fst.start >= 0) frameOf[fst.start] = 0
  const kept = timeArcs(arcs, leadingTo(end, arcs, sorted), frameOf, place)
  const nodes = states.filter((state) => frameOf[state] >= 0)
  rankStates(nodes, rank)
  return {
    nodeFrames: pick(frameOf, nodes),
    arcFrom: pick(rank, pick(arcs.from, kept)),
    arcTo: pick(rank, pick(arcs.to, kept)),
    arcWord: pick(fst.word.view(), kept),
    arcGraphCost: pick(arcs.graphCost, kept),
    arcAcousticCost: pick(fst.acousticCost.view(), kept),
    ...idsOf(kept, arcs.idStart, fst.ids.view()),
    stored: { kind: fst.kind, states: fst.states, arcs: fst.arcs },
  }
}

/** Lists the lattices of an archive or scp. A fault in one lattice's structure is thrown by its `load`. */
export function openKaldiLattices(file: string): KaldiLatticeEntry[] {
  return locateObjects(file, readStoredFst).map(({ key, ...place }) => ({
    key,
    file: place.file,
    load: () => orderFst(readObjectAt(place.file, place.offset, readStoredFst), place),
  }))
}
