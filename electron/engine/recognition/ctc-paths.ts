// Reading a path of CTC classes: which labels it says, and how long each is taken to last.
import type { Matrix } from '../formats/matrix.ts'
import { type FrameClock, framesIn } from '../schema/frame-clock.ts'
import { type CtcInventory, wordsOfLabels } from '../text/tokens.ts'

/** Frames [start, end) of one label, without the blanks after it. */
export interface Spike {
  readonly label: number
  readonly start: number
  readonly end: number
}

/** About the length of a word's last sound. */
const finalHoldSeconds = 0.12

/** The likeliest class of each frame. */
export function greedyPath({ rows, cols, data }: Matrix): Int32Array {
  return new Int32Array(rows).map((_, frame) => {
    const first = frame * cols
    let best = first
    for (let at = first + 1, most = data[first]; at < first + cols; at++) {
      if (data[at] > most) most = data[(best = at)]
    }
    return best - first
  })
}

export function spikesOf(path: ArrayLike<number>, blank: number): Spike[] {
  const spikes: Spike[] = []
  for (let start = 0, end = 1; start < path.length; end++) {
    if (end < path.length && path[end] === path[start]) continue
    if (path[start] !== blank) spikes.push({ label: path[start], start, end })
    start = end
  }
  return spikes
}

/** The likeliest class of each frame, less repeats and blanks, as words. */
export function decodeGreedily(scores: Matrix, inventory: CtcInventory): string[] {
  const labels = spikesOf(greedyPath(scores), inventory.blank).map(({ label }) => label)
  return wordsOfLabels(labels, inventory)
}

/**
 * The frame at which a word ends, given the spike of its last label and the frame at which the next label starts.
 * A spike has no true length. Inside a word a label lasts until the next; the last is held for a while, and then a pause begins.
 */
export function wordEndAfter({ start, end }: Omit<Spike, 'label'>, next: number, clock: FrameClock): number {
  return Math.min(next, Math.max(end, start + framesIn(clock, finalHoldSeconds)))
}
