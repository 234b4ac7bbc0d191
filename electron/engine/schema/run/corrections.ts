// corrections.json: what the user has mended in the inspector. It lies in the run folder; the corpus is never changed.
import { z } from 'zod'

export const correctionsFormatVersion = 1

const seconds = z.number().min(0)

export const Correction = z.strictObject({
  key: z.string(),
  /** Leave the utterance out of training. */
  excluded: z.boolean().optional(),
  /** Replaces the transcript. */
  words: z.array(z.string()).optional(),
  /** Phone boundaries of the reference, each moved from the time that the corpus gives it. */
  boundaries: z.array(z.strictObject({ from: seconds, to: seconds })).optional(),
})
export type Correction = z.output<typeof Correction>
export type BoundaryMove = NonNullable<Correction['boundaries']>[number]

export const Corrections = z.strictObject({
  version: z.literal(
    correctionsFormatVersion,
    `This release reads version ${correctionsFormatVersion}; newer corrections need a newer Latticework`,
  ),
  utterances: z.array(Correction),
})
export type Corrections = z.output<typeof Corrections>

/** The key of the utterance that a speed-perturbed copy, such as `sp0.9-an251`, was made from. */
export function originalKey(key: string): string {
  return key.replace(/^sp\d(\.\d+)?-/, '')
}

/** An utterance's corrections. A copy at another speed shares its original's words and exclusion, but not its times. */
export function correctionOf(
  corrections: ReadonlyMap<string, Correction>,
  key: string,
): Correction | undefined {
  const [own, original] = [corrections.get(key), corrections.get(originalKey(key))]
  return original ? { ...original, boundaries: undefined, ...own } : own
}

/** Times come from frame counts, so two that are this close are the same boundary. */
const sameTimeSeconds = 1e-4

export function isSameTime(a: number, b: number): boolean {
  return Math.abs(a - b) < sameTimeSeconds
}

/** Where the boundary that the corpus puts at `time` now lies. */
export function movedTime(time: number, moves: readonly BoundaryMove[]): number {
  return moves.find((move) => isSameTime(move.from, time))?.to ?? time
}

/**
 * Frame labels with their phone boundaries moved: each phone's states are stretched evenly over its new extent.
 * `phoneStarts` are frames, rising from 0. Undefined if the moves would leave a phone with no frame.
 */
export function movedFrameLabels(
  labels: ArrayLike<number>,
  phoneStarts: readonly number[],
  moves: readonly BoundaryMove[],
  frameSeconds: number,
): { labels: Int32Array; phoneStarts: number[] } | undefined {
  const move = (frame: number): number => Math.round(movedTime(frame * frameSeconds, moves) / frameSeconds)
  const before = [...phoneStarts, labels.length]
  const after = [0, ...phoneStarts.slice(1).map(move), labels.length]
  const moved = new Int32Array(labels.length)
  for (let phone = 0; phone < phoneStarts.length; phone++) {
    const frames = after[phone + 1] - after[phone]
    if (frames < 1) return undefined
    const stretch = (before[phone + 1] - before[phone]) / frames
    for (let frame = 0; frame < frames; frame++) {
      moved[after[phone] + frame] = labels[before[phone] + Math.floor((frame + 0.5) * stretch)]
    }
  }
  return { labels: moved, phoneStarts: after.slice(0, -1) }
}
