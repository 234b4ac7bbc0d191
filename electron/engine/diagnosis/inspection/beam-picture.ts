import type { Evidence } from '../../schema/view/evidence.ts'
import type { BeamPicture } from '../../schema/view/inspection.ts'

/** A prefix is gold if it ends in the reference's state, and all before it in its window did too. */
export function beamPicture(
  kept: Int32Array,
  size: number,
  { reference, classes }: Pick<Evidence, 'reference' | 'classes'>,
): BeamPicture {
  const frames = kept.length / (2 * size)
  const state = new Int32Array(frames * size).map((_, prefix) => kept[2 * prefix])
  const parent = new Int32Array(frames * size).map((_, prefix) => kept[2 * prefix + 1])
  const goldSlot = new Int32Array(frames).fill(-1)
  for (let frame = 0; frame < frames; frame++) {
    const isGold = (candidate: number, slot: number): boolean =>
      candidate === reference.path?.[frame] && [-1, goldSlot[frame - 1]].includes(parent[frame * size + slot])
    goldSlot[frame] = state.subarray(frame * size, (frame + 1) * size).findIndex(isGold)
  }
  return { size, names: classes.names, state, parent, goldSlot }
}
