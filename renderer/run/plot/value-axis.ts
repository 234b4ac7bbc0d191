import { formatTick } from '../../drawing/format.ts'
import { roundStep, ticksIn, type Viewport } from '../../drawing/viewport.ts'
import type { Extent } from './thinning.ts'

/** Losses below this are drawn at it. */
const smallestLoss = 1e-6

/** The height of an objective (0 or less) on a log scale. Higher is still better. */
export function logHeight(objective: number): number {
  return -Math.log10(Math.max(-objective, smallestLoss))
}

export interface ValueAxis {
  readonly range: Viewport
  readonly ticks: number[]
  readonly label: (height: number) => string
}

const pixelsPerTick = 34

/** Fits an axis around heights, with a little room at both ends. */
export function valueAxis({ low, high }: Extent, isLog: boolean, pixels: number): ValueAxis {
  const room = 0.05 * (high - low) || 0.5
  const range = low <= high ? { start: low - room, end: high + room } : { start: 0, end: 1 }
  const leastStep = ((range.end - range.start) * pixelsPerTick) / Math.max(pixels, pixelsPerTick)
  if (!isLog) return { range, ticks: ticksIn(range, roundStep(leastStep)), label: formatTick }

  const label = (height: number): string => formatTick(-(10 ** -height))
  if (range.end - range.start < 0.7) {
    const losses = { start: 10 ** -range.end, end: 10 ** -range.start }
    const step = roundStep((losses.end - losses.start) * (leastStep / (range.end - range.start)))
    return { range, ticks: ticksIn(losses, step).map((loss) => logHeight(-loss)), label }
  }
  const multiples = leastStep < 0.33 ? [1, 2, 5] : leastStep < 0.55 ? [1, 3] : [1]
  const ticks = ticksIn({ start: range.start - 1, end: range.end + 1 }, Math.ceil(leastStep - 0.25) || 1)
    .flatMap((decade) => multiples.map((multiple) => decade - Math.log10(multiple)))
    .filter((height) => height >= range.start && height <= range.end)
  return { range, ticks, label }
}
