// Realigning one stretch of a speaker's words: what to ask of the aligner, and how its answer goes back in.
import {
  type AlignedStretch,
  type Annotation,
  type Interval,
  secondsPerFrame,
  standardClock,
  type StretchRequest,
} from '../../electron/protocol/index.ts'
import type { Viewport } from '../drawing/viewport.ts'
import { hasText, leastSeconds, type TierPair, withIntervals } from './edits.ts'

/** So many words on either side are realigned too, so that a changed word can take time from them. */
const contextWords = 2
/** The aligner puts a pinned boundary on its nearest frame. */
const frameSeconds = secondsPerFrame(standardClock)
/** A pause longer than this ends the context, and only half of this much of it is taken. */
const longPauseSeconds = 1

const overlaps = (a: Viewport, b: Viewport): boolean =>
  a.start < b.end - leastSeconds && a.end > b.start + leastSeconds

/** The outer edge of the context on one side of `words[index]`. */
function edgeBeyond(words: readonly Interval[], index: number, way: -1 | 1): number {
  const side = way < 0 ? 'start' : 'end'
  for (let at = index, taken = 0; ; at += way) {
    const [edge, next] = [words[at][side], words[at + way] as Interval | undefined]
    if (!next) return edge
    if (hasText(next) && ++taken > contextWords) return edge
    if (!hasText(next) && next.end - next.start > longPauseSeconds) return edge + (way * longPauseSeconds) / 2
  }
}

/**
 * The words in and around `chosen`, cut into pieces at each pinned word boundary. A cut holds whatever phones the
 * words on either side turn out to have.
 */
export function piecesAround({ tiers }: Annotation, pair: TierPair, chosen: Viewport): StretchRequest[] {
  const [words, phones] = [tiers[pair.words].intervals, tiers[pair.phones].intervals]
  const first = Math.max(
    0,
    words.findLastIndex(({ start }) => start <= chosen.start + leastSeconds),
  )
  const last = Math.max(
    first,
    words.findLastIndex(({ start }) => start < chosen.end - leastSeconds),
  )
  const [start, end] = [edgeBeyond(words, first, -1), edgeBeyond(words, last, 1)]
  const cuts = [
    start,
    ...words
      .filter((word) => word.pinned && word.start > start && word.start < end)
      .map((word) => word.start),
    end,
  ]
  return cuts.slice(1).map((end, at) => {
    const piece = { start: cuts[at], end }
    const isInside = (seconds: number): boolean =>
      seconds > piece.start + leastSeconds && seconds < piece.end - leastSeconds
    const pins = phones.flatMap((phone, index) =>
      phone.pinned && isInside(phone.start) && hasText(phone) && hasText(phones[index - 1])
        ? { seconds: phone.start, before: phones[index - 1].text, after: phone.text }
        : [],
    )
    const said = words.filter((word) => hasText(word) && overlaps(word, piece))
    return { ...piece, text: said.map(({ text }) => text).join(' '), pins }
  })
}

/** `old` with `spoken` in place of what lay in the piece. Pins keep their exact times, which frames cannot give. */
function spliced(old: readonly Interval[], piece: StretchRequest, spoken: readonly Interval[]): Interval[] {
  const covered = old.filter((interval) => overlaps(interval, piece))
  const [first, last] = [covered.at(0), covered.at(-1)]
  if (!first || !last) return [...old]
  const [from, to] = [old.indexOf(first), old.indexOf(last) + 1]
  const pins = covered.filter(({ pinned }) => pinned).map(({ start }) => start)
  const snapped = (seconds: number): number =>
    pins.find((pin) => Math.abs(pin - seconds) <= frameSeconds) ??
    Math.min(piece.end, Math.max(piece.start, seconds))
  const placed = spoken.map((interval, index) => ({
    ...interval,
    // A word that was pinned to the edge of the piece stays against it.
    start: index === 0 && first.pinned && hasText(first) ? piece.start : snapped(interval.start),
    end:
      index === spoken.length - 1 && old.at(to)?.pinned && hasText(last) ? piece.end : snapped(interval.end),
  }))
  // What reaches in from outside keeps its outer part; a pause simply goes on.
  const labelled = [{ ...first, end: piece.start }, ...placed, { ...last, start: piece.end }].filter(
    (interval) => hasText(interval) && interval.end - interval.start >= leastSeconds,
  )
  const filled: Interval[] = []
  const reach = (end: number, interval?: Interval): void => {
    const start = filled.at(-1)?.end ?? first.start
    if (end - start >= leastSeconds)
      filled.push({
        ...interval,
        text: interval?.text ?? '',
        start,
        end,
        pinned: pins.includes(start) || undefined,
      })
  }
  for (const interval of labelled) {
    reach(interval.start)
    reach(interval.end, interval)
  }
  reach(last.end)
  return old.toSpliced(from, to - from, ...filled.with(-1, { ...filled[filled.length - 1], end: last.end }))
}

/** The old doubts about these pieces give way to the new ones, which take the rank of the worst of them. */
export function withRealigned(
  annotation: Annotation,
  pair: TierPair,
  pieces: readonly StretchRequest[],
  answers: readonly AlignedStretch[],
): Annotation {
  const realigned = (['words', 'phones'] as const).reduce((changed, level) => {
    const intervals = pieces.reduce(
      (old, piece, at) => spliced(old, piece, answers[at][level]),
      changed.tiers[pair[level]].intervals,
    )
    return withIntervals(changed, pair[level], intervals)
  }, annotation)
  const { name } = annotation.tiers[pair.words]
  const { doubtful } = annotation
  const isSettled = doubtful.map(
    (doubt) =>
      doubt.tier === name && pieces.some((piece) => doubt.start < piece.end && doubt.end > piece.start),
  )
  const rank = isSettled.includes(true) ? isSettled.indexOf(true) : doubtful.length
  const fresh = answers.flatMap((answer) => answer.doubtful.map((doubt) => ({ ...doubt, tier: name })))
  return { ...realigned, doubtful: doubtful.filter((_, at) => !isSettled[at]).toSpliced(rank, 0, ...fresh) }
}
