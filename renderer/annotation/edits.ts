// Changes to an annotation. Each gives a new one, or the same one if there is nothing to change.
import type { Annotation, AnnotationTier, Interval } from '../../electron/protocol/index.ts'
import type { Viewport } from '../drawing/viewport.ts'

/** Boundaries closer than this are one. */
export const leastSeconds = 1e-4

export const hasText = ({ text }: Interval): boolean => text.trim() !== ''

/** A speaker's words and their phones, as indices into the tiers. They are edited and realigned together. */
export interface TierPair {
  readonly words: number
  readonly phones: number
}

/** Pairs go by name: `words` and `phones`, or `Ann - words` and `Ann - phones`. */
export function pairOf({ tiers }: Annotation, tier: number): TierPair | undefined {
  const roles = tiers.map(({ name, points }) =>
    points ? null : /^(.*?)(word|phone)s?$/.exec(name.toLowerCase()),
  )
  const speaker = roles[tier]?.[1]
  const [words, phones] = ['word', 'phone'].map((level) =>
    roles[tier]?.[2] === level
      ? tier
      : roles.findIndex((role) => role?.[1] === speaker && role?.[2] === level),
  )
  return speaker !== undefined && words >= 0 && phones >= 0 ? { words, phones } : undefined
}

/** The last of `intervals` that starts by `seconds`; -1 if none does. An hour has tens of thousands. */
function lastStartedBy(intervals: readonly Interval[], seconds: number): number {
  let [low, high] = [0, intervals.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (intervals[middle].start <= seconds) low = middle + 1
    else high = middle
  }
  return low - 1
}

/** The interval under way at a time or, among points, the nearest. -1 in a tier that has none. */
export function indexAt({ points, intervals }: AnnotationTier, seconds: number): number {
  const last = lastStartedBy(intervals, seconds)
  const next = intervals.at(last + 1)
  const isNextNearer =
    next && (last < 0 || (points && next.start - seconds < seconds - intervals[last].start))
  return isNextNearer ? last + 1 : last
}

export function withIntervals(
  annotation: Annotation,
  tier: number,
  intervals: readonly Interval[],
): Annotation {
  return { ...annotation, tiers: annotation.tiers.with(tier, { ...annotation.tiers[tier], intervals }) }
}

export function relabel(annotation: Annotation, tier: number, index: number, text: string): Annotation {
  const { intervals } = annotation.tiers[tier]
  if (intervals[index].text === text) return annotation
  const relabelled = withIntervals(
    annotation,
    tier,
    intervals.with(index, { ...intervals[index], text, confidence: undefined }),
  )
  const pair = pairOf(annotation, tier)
  if (pair?.words !== tier) return relabelled
  // Pins inside the old word lie between phones that the new one may not have.
  const { start, end } = intervals[index]
  const isInside = (phone: Interval): boolean =>
    phone.start > start + leastSeconds && phone.start < end - leastSeconds
  const phones = annotation.tiers[pair.phones].intervals.map((phone) =>
    phone.pinned && isInside(phone) ? { ...phone, pinned: undefined } : phone,
  )
  return withIntervals(relabelled, pair.phones, phones)
}

/** Adds a point, or a boundary. As in Praat, the text stays on the left. */
export function split(annotation: Annotation, tier: number, seconds: number): Annotation {
  const { points, intervals, domain = annotation } = annotation.tiers[tier]
  const isTaken = intervals.some(
    ({ start, end }) => Math.min(Math.abs(start - seconds), Math.abs(end - seconds)) < leastSeconds,
  )
  if (isTaken || seconds < domain.start || seconds > domain.end) return annotation
  const at = lastStartedBy(intervals, seconds)
  if (points)
    return withIntervals(
      annotation,
      tier,
      intervals.toSpliced(at + 1, 0, { start: seconds, end: seconds, text: '' }),
    )
  const old = intervals[at]
  const halves = [
    { ...old, end: seconds, confidence: undefined },
    { start: seconds, end: old.end, text: '' },
  ]
  return withIntervals(annotation, tier, intervals.toSpliced(at, 1, ...halves))
}

/** Labels an interval. In a pause, the label goes to the part that is selected, if that is less than the whole. */
export function labelSelection(
  annotation: Annotation,
  tier: number,
  index: number,
  text: string,
  selection?: Viewport,
): Annotation {
  const interval = annotation.tiers[tier].intervals[index]
  const { start, end } = selection ?? interval
  const isPart =
    !hasText(interval) && text !== '' && start < end && start >= interval.start && end <= interval.end
  if (!isPart) return relabel(annotation, tier, index, text)
  const carved = split(split(annotation, tier, start), tier, end)
  return relabel(carved, tier, indexAt(carved.tiers[tier], (start + end) / 2), text)
}

/** Removes a point, or joins an interval and its text to the one before. */
export function merge(annotation: Annotation, tier: number, index: number): Annotation {
  const { points, intervals } = annotation.tiers[tier]
  if (points) return withIntervals(annotation, tier, intervals.toSpliced(index, 1))
  if (index < 1) return annotation
  const [before, after] = [intervals[index - 1], intervals[index]]
  const text = [before, after]
    .filter(hasText)
    .map(({ text }) => text)
    .join(' ')
  return withIntervals(
    annotation,
    tier,
    intervals.toSpliced(index - 1, 2, { ...before, end: after.end, text, confidence: undefined }),
  )
}

/** The start of an interval and, where they are the same boundary, that of its word or phone. */
function linkedBoundaries(
  annotation: Annotation,
  tier: number,
  index: number,
): { tier: number; index: number }[] {
  const pair = pairOf(annotation, tier)
  if (!pair) return [{ tier, index }]
  const other = tier === pair.words ? pair.phones : pair.words
  const { start } = annotation.tiers[tier].intervals[index]
  const { intervals } = annotation.tiers[other]
  const twin = lastStartedBy(intervals, start + leastSeconds)
  const isSame = twin > 0 && intervals[twin].start > start - leastSeconds
  return [{ tier, index }, ...(isSame ? [{ tier: other, index: twin }] : [])]
}

/** The times between which a point, or the start of an interval, can move. */
export function roomOf(annotation: Annotation, tier: number, index: number): { start: number; end: number } {
  const rooms = linkedBoundaries(annotation, tier, index).map(({ tier, index }) => {
    const { intervals, domain = annotation } = annotation.tiers[tier]
    return {
      start: intervals[index - 1]?.start ?? domain.start,
      end: intervals[index + 1]?.start ?? domain.end,
    }
  })
  return {
    start: Math.max(...rooms.map(({ start }) => start)),
    end: Math.min(...rooms.map(({ end }) => end)),
  }
}

/** Moves a point, or the start of an interval, within `roomOf`. Only words and phones keep a pin. */
export function placeBoundary(
  annotation: Annotation,
  tier: number,
  index: number,
  seconds: number,
  isPinned = true,
): Annotation {
  const pinned = (isPinned && pairOf(annotation, tier) !== undefined) || undefined
  return linkedBoundaries(annotation, tier, index).reduce((moved, { tier, index }) => {
    const { points, intervals } = moved.tiers[tier]
    const placed = points
      ? intervals.with(index, { ...intervals[index], start: seconds, end: seconds })
      : intervals.toSpliced(
          index - 1,
          2,
          { ...intervals[index - 1], end: seconds },
          { ...intervals[index], start: seconds, pinned },
        )
    return withIntervals(moved, tier, placed)
  }, annotation)
}
