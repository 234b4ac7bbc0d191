// Paths through frames as labelled stretches of time, and how two sets of those compare.
import type { Matrix } from '../../formats/matrix.ts'
import { type FrameClock, secondsAt } from '../../schema/frame-clock.ts'
import type { Segment, Span, TierTrack } from '../../schema/view/tracks.ts'
import { readWords } from '../../text/transcript.ts'

/** Frames [start, end) that share a value. */
export interface FrameRun {
  readonly value: number
  readonly start: number
  readonly end: number
}

export function runsOf(values: ArrayLike<number>): FrameRun[] {
  const runs: FrameRun[] = []
  for (let start = 0, end = 1; start < values.length; end++) {
    if (end < values.length && values[end] === values[start]) continue
    runs.push({ value: values[start], start, end })
    start = end
  }
  return runs
}

export function spanOf(label: string, { start, end }: Omit<FrameRun, 'value'>, clock: FrameClock): Span {
  return { label, start: secondsAt(clock, start), end: secondsAt(clock, end) }
}

/** The mean, over a run's frames, of the probability that `classes` have together. */
export function meanMass(
  { cols, data }: Matrix,
  classes: readonly number[],
  { start, end }: Omit<FrameRun, 'value'>,
): number {
  let sum = 0
  for (let frame = start; frame < end; frame++)
    for (const column of classes) sum += data[frame * cols + column]
  return Math.min(1, sum / (end - start))
}

/** Gives, for spans asked about in time order, those of `others` that overlap each. */
function overlapFinder<Other extends Span>(others: readonly Other[]): (span: Span) => Other[] {
  const slack = 1e-6
  let first = 0
  return ({ start, end }) => {
    while (first < others.length && others[first].end <= start + slack) first++
    let last = first
    while (last < others.length && others[last].start < end - slack) last++
    return others.slice(first, last)
  }
}

/** Marks each segment that no segment of the same label on the other side overlaps. A shifted boundary is no dispute. */
export function withDisputes(
  segments: readonly Segment[],
  others: readonly Span[] | undefined,
  isSame = (a: string, b: string): boolean => a === b,
): Segment[] {
  if (!others) return [...segments]
  const overlapping = overlapFinder(others)
  return segments.map((segment) => ({
    ...segment,
    disputed: !overlapping(segment).some(({ label }) => isSame(label, segment.label)),
  }))
}

/** Gives each word the mean confidence of the phones under it. */
export function withMeanConfidence(words: readonly Segment[], phones: readonly Segment[]): Segment[] {
  const overlapping = overlapFinder(phones)
  return words.map((word) => {
    const known = overlapping(word).flatMap(({ confidence }) => confidence ?? [])
    return known.length === 0 ? word : { ...word, confidence: known.reduce((a, b) => a + b) / known.length }
  })
}

/** Whether a label stands for a pause, the end of a sentence or nothing. */
export function isPauseWord(label: string): boolean {
  return label === '!NULL' || readWords(label).length === 0
}

export function tierOf(
  source: TierTrack['source'],
  level: TierTrack['level'],
  segments: readonly Segment[],
): TierTrack {
  const title = `${source[0].toUpperCase()}${source.slice(1)} ${level}`
  return { kind: 'tier', id: `${source}-${level}`, title, source, level, segments }
}
