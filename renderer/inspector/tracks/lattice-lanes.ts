import type { LatticeTrack } from '../../../electron/protocol/index.ts'

export interface Lanes {
  /** The arcs of each lane, which never overlap in time. The first lane holds the most probable. */
  readonly lanes: readonly (readonly number[])[]
  /** Arcs that pass the pruning, but for which no lane had room. */
  readonly overflow: number
}

const mostLanes = 40

/** Packs arcs into lanes, most probable first. The reference's arcs are kept whatever their posterior. */
export function packLanes(lattice: LatticeTrack, leastPosterior: number): Lanes {
  const frames = lattice.endFrame.reduce((latest, end) => Math.max(latest, end), 0)
  const lanes: { arcs: number[]; taken: Uint8Array }[] = []
  let overflow = 0
  lattice.posterior.forEach((posterior, arc) => {
    if (posterior < leastPosterior && !lattice.onReference[arc]) return
    const [start, end] = [lattice.startFrame[arc], lattice.endFrame[arc]]
    let lane = lanes.find(({ taken }) => !taken[start] && !taken.subarray(start, end).includes(1))
    if (!lane && (lanes.length < mostLanes || lattice.onReference[arc])) {
      lanes.push((lane = { arcs: [], taken: new Uint8Array(frames) }))
    }
    if (!lane) return void overflow++
    lane.taken.fill(1, start, end)
    lane.arcs.push(arc)
  })
  return { lanes: lanes.map(({ arcs }) => arcs), overflow }
}
