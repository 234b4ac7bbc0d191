import { z } from 'zod'
import { explain, type SkipCause } from './skip-cause.ts'

/** A class for each frame, run-length coded: class, frames, class, frames, ... */
export const RunLengthPath = z.array(z.int())
export type RunLengthPath = z.output<typeof RunLengthPath>

export const Scored = z.object({
  status: z.literal('scored'),
  /** Summed over the utterance, in nats (sMBR: in frames). Higher is better. */
  objective: z.number(),
  /** Lattice criteria: the lattice's log total a frame or, for sMBR, the expected frame accuracy. */
  dengamma: z.number().optional(),
  /** Frames where the best path leaves the reference; for CTC, where the likeliest class is not the best path's. */
  frameErrors: z.int().optional(),
  /** MMI: frames that gave no gradient because the lattice lacks the reference there. */
  droppedFrames: z.int().optional(),
  /** Beam: the frames at which the reference fell off the beam. */
  goldFellOff: z.array(z.int()).optional(),
  /** The best path, at the model's output frame rate. */
  path: RunLengthPath.optional(),
})
export type Scored = z.output<typeof Scored>

export const Skipped = z.object({
  status: z.literal('skipped'),
  /** For people. Programs go by `cause`, which a stored record may lack. */
  reason: z.string(),
  cause: z.custom<SkipCause>().optional(),
})
export type Skipped = z.output<typeof Skipped>

/** What a criterion made of one utterance. */
export type Outcome = Scored | Skipped

export function skipped(cause: SkipCause): Skipped {
  return { status: 'skipped', ...explain(cause) }
}

export function encodePath(classes: ArrayLike<number>): RunLengthPath {
  const path: number[] = []
  for (let frame = 0; frame < classes.length; frame++) {
    if (frame > 0 && classes[frame] === classes[frame - 1]) path[path.length - 1]++
    else path.push(classes[frame], 1)
  }
  return path
}

export function decodePath(path: readonly number[]): Int32Array {
  let frames = 0
  for (let run = 1; run < path.length; run += 2) frames += path[run]
  const classes = new Int32Array(frames)
  for (let run = 0, frame = 0; run < path.length; frame += path[run + 1], run += 2) {
    classes.fill(path[run], frame, frame + path[run + 1])
  }
  return classes
}
