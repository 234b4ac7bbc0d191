/** A labelled stretch of a recording, in seconds. */
export interface Interval {
  readonly start: number
  readonly end: number
  readonly text: string
}

/** To 100 ns, so that 3 * 0.01 and 0.03 are one time. */
export function roundSeconds(seconds: number): number {
  return Math.round(seconds * 1e7) / 1e7
}

/** The intervals in order, cut to lie in [from, duration] without overlap. Any left with no length are dropped. */
export function tidyIntervals<Item extends Interval>(
  intervals: readonly Item[],
  duration = Infinity,
  from = 0,
): Item[] {
  let covered = from
  return intervals
    .toSorted((a, b) => a.start - b.start)
    .flatMap((interval) => {
      const start = Math.max(covered, roundSeconds(interval.start))
      const end = roundSeconds(interval.end) >= roundSeconds(duration) ? duration : roundSeconds(interval.end)
      if (!(start < roundSeconds(end))) return []
      covered = end
      return [{ ...interval, start, end }]
    })
}

/** Tidy intervals that cover [from, duration]: each gap becomes one with the text `pause`. */
export function withPauses(
  intervals: readonly Interval[],
  duration: number,
  pause = '',
  from = 0,
): Interval[] {
  const filled: Interval[] = []
  const pauseUntil = (end: number): void => {
    const start = filled.at(-1)?.end ?? from
    if (start < end) filled.push({ start, end, text: pause })
  }
  for (const interval of tidyIntervals(intervals, duration, from)) {
    pauseUntil(interval.start)
    filled.push(interval)
  }
  pauseUntil(duration)
  return filled
}
