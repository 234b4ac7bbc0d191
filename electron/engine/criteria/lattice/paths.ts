// Whether a lattice and its reference have any path that the HMMs allow, whatever the model's scores.
import {
  maxUnitStates,
  type SegmentLattice,
  topologySize,
  type UnitTable,
} from '../../backend/sequence-kernels.ts'
import type { HmmData } from '../../corpus/corpus-types.ts'
import { explain } from '../../schema/skip-cause.ts'
import type { PathCheck } from '../definition.ts'

/** Tells whether a unit's HMM can last exactly so many frames. */
type CanLast = (unit: number, frames: number) => boolean

function durationsOf({ topologies, topologyOfUnit }: UnitTable): CanLast {
  const exit = maxUnitStates
  // By topology and then by frames: a bit for each row of the topology that can be reached. Row 0 is the entry.
  const reached = new Map<number, number[]>()
  return (unit, frames) => {
    const topology = topologyOfUnit[unit]
    const leadsTo = (rows: number, column: number): boolean => {
      for (let row = 0; row <= maxUnitStates; row++) {
        const logProb = topologies[topology * topologySize + row * (maxUnitStates + 1) + column]
        if (rows & (1 << row) && logProb > -Infinity) return true
      }
      return false
    }
    const known = reached.get(topology) ?? [1]
    reached.set(topology, known)
    while (known.length <= frames) {
      let rows = 0
      for (let state = 0; state < maxUnitStates; state++)
        if (leadsTo(known[known.length - 1], state)) rows |= 2 << state
      known.push(rows)
    }
    return leadsTo(known[frames], exit)
  }
}

/** `segments` is [count, 3]: unit, first frame, frames. */
function liveSegments(segments: Int32Array, canLast: CanLast): boolean[] {
  return Array.from({ length: segments.length / 3 }, (_, at) =>
    canLast(segments[3 * at], segments[3 * at + 2]),
  )
}

function hasCompletePath(lattice: SegmentLattice, canLast: CanLast): boolean {
  const { nodes, arcFrom, arcTo, arcScore, arcSegmentStart, arcSegments } = lattice
  const isLive = liveSegments(lattice.segments, canLast)
  const isReached = new Uint8Array(nodes).fill(1, 0, 1)
  arcFrom.forEach((from, arc) => {
    let isOpen = isReached[from] === 1 && arcScore[arc] > -Infinity
    for (let at = arcSegmentStart[arc]; isOpen && at < arcSegmentStart[arc + 1]; at++)
      isOpen = isLive[arcSegments[at]]
    if (isOpen) isReached[arcTo[arc]] = 1
  })
  return isReached[nodes - 1] === 1
}

export function latticePathCheck(hmm: HmmData, realign: boolean): PathCheck {
  const canLast = durationsOf(hmm.units)
  return ({ lattice, referencePhones }) => {
    if (lattice && !hasCompletePath(lattice, canLast)) return explain({ kind: 'noLatticePath' })
    if (!realign) return undefined
    if (!referencePhones) return explain({ kind: 'noUnitMarks' })
    return liveSegments(referencePhones, canLast).includes(false)
      ? explain({ kind: 'phoneCannotLast' })
      : undefined
  }
}
