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

function orderFst(fst: StoredFst, place: Place): KaldiLattice {
  const end = fst.states
  const from = fst.from.view()
  const to = fst.to.view().map((state) => (state === finalTarget ? end : state))
  const [word, idEnd, ids] = [fst.word.view(), fst.idEnd.view(), fst.ids.view()]
  const [graph, acoustic] = [fst.graphCost.view(), fst.acousticCost.view()]
  const idStart = (arc: number): number => (arc === 0 ? 0 : idEnd[arc - 1])
  if (graph.some((cost) => !(cost > -Infinity))) {
    throw new InputError('a graph cost in the lattice is not a number. Make the lattice again.', place)
  }

  const states = topologicalOrder(end + 1, from, to, place)
  const rank = new Int32Array(end + 1)
  states.forEach((state, index) => (rank[state] = index))
  const sorted = groupBy(
    to.map((state) => rank[state]),
    end + 1,
  ).order
  const reachesEnd = new Uint8Array(end + 1).fill(1, end)
  const leadsOn = (arc: number): boolean => reachesEnd[to[arc]] === 1 && graph[arc] < Infinity
  for (let at = sorted.length - 1; at >= 0; at--) if (leadsOn(sorted[at])) reachesEnd[from[sorted[at]]] = 1

  const frameOf = new Int32Array(end + 1).fill(-1)
  if (fst.start >= 0) frameOf[fst.start] = 0
  const arcs = sorted.filter((arc) => {
    if (frameOf[from[arc]] < 0 || !leadsOn(arc)) return false
    const frame = frameOf[from[arc]] + idEnd[arc] - idStart(arc)
    if (frameOf[to[arc]] >= 0 && frameOf[to[arc]] !== frame) {
      throw new InputError(
        `paths of ${frameOf[to[arc]]} and ${frame} frames meet in the lattice. Make it again, with its alignments.`,
        place,
      )
    }
    frameOf[to[arc]] = frame
    return true
  })

  const kept = states.filter((state) => frameOf[state] >= 0)
  kept.forEach((state, node) => (rank[state] = node))
  const arcIdStart = new Int32Array(arcs.length + 1)
  const transitionIds = new Int32Array(ids.length)
  arcs.forEach((arc, index) => {
    let at = arcIdStart[index]
    for (let id = idStart(arc); id < idEnd[arc]; id++) transitionIds[at++] = ids[id]
    arcIdStart[index + 1] = at
  })
  return {
    nodeFrames: kept.map((state) => frameOf[state]),
    arcFrom: arcs.map((arc) => rank[from[arc]]),
    arcTo: arcs.map((arc) => rank[to[arc]]),
    arcWord: arcs.map((arc) => word[arc]),
    arcGraphCost: Float32Array.from(arcs, (arc) => graph[arc]),
    arcAcousticCost: Float32Array.from(arcs, (arc) => acoustic[arc]),
    arcIdStart,
    transitionIds: transitionIds.subarray(0, arcIdStart[arcs.length]),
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
