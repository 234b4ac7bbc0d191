// A loose alignment as people take it: in seconds, with the places where they should look.
import type { Interval } from '../../../formats/intervals.ts'
import { type FrameClock, secondsAt } from '../../../schema/frame-clock.ts'
import { countOf } from '../../../schema/quantities.ts'
import type { FrameSpan, LooseAlignment } from './window.ts'

export interface TimedPhone extends Interval {
  /** From 0 to 1. */
  readonly confidence: number
}

/** Its confidence is the mean of its phones'. */
export interface TimedWord extends TimedPhone {
  readonly phones: readonly TimedPhone[]
}

/** In seconds. */
export interface DoubtfulPlace {
  readonly start: number
  readonly end: number
  readonly kind: 'untranscribed' | 'unsaid' | 'poorFit'
  readonly reason: string
  /** About how many seconds of the alignment are wrong or missing. */
  readonly severity: number
}

export interface TimedWords {
  readonly words: readonly TimedWord[]
  /** Worst first. */
  readonly doubtful: readonly DoubtfulPlace[]
}

/** A word with less confidence is doubtful. */
const leastConfidence = 0.25
/** What a word that was not said counts for. */
const wordSeconds = 0.3
/** Untranscribed speech with no longer pause and no word in it is one place. */
const joinedPauseSeconds = 3
/** A shorter sound is a click or a breath. */
const leastSpeechSeconds = 0.15

function excerpt(words: readonly string[]): string {
  const shown = words.length > 8 ? [...words.slice(0, 4), '…', ...words.slice(-3)] : words
  return `"${shown.join(' ')}"`
}

function untranscribed(spans: readonly FrameSpan[], words: readonly TimedWord[]): DoubtfulPlace[] {
  const joined: FrameSpan[] = []
  for (const span of spans) {
    const last = joined.at(-1)
    const goesOn =
      last &&
      span.start - last.end < joinedPauseSeconds &&
      !words.some(({ start }) => start > last.start && start < span.start)
    if (goesOn) joined[joined.length - 1] = { start: last.start, end: span.end }
    else joined.push(span)
  }
  return joined
    .filter(({ start, end }) => end - start >= leastSpeechSeconds)
    .map(({ start, end }) => ({
      start,
      end,
      kind: 'untranscribed',
      reason: `${(end - start).toFixed(1)} s of speech or noise that the transcript lacks`,
      severity: end - start,
    }))
}

/** Each run of words that got no times, shown with the words on either side of it. */
function unsaid(
  text: readonly string[],
  indices: readonly number[],
  words: readonly TimedWord[],
  whole: FrameSpan,
): DoubtfulPlace[] {
  return [...indices, text.length].flatMap((index, at) => {
    const missing = text.slice((indices[at - 1] ?? -1) + 1, index)
    if (missing.length === 0) return []
    return {
      start: words[at - 1]?.start ?? whole.start,
      end: words[at]?.end ?? whole.end,
      kind: 'unsaid',
      reason: `${countOf(missing.length, 'word')} not heard: ${excerpt(missing)}`,
      severity: wordSeconds * missing.length,
    }
  })
}

function poorFits(words: readonly TimedWord[]): DoubtfulPlace[] {
  const runs: TimedWord[][] = []
  words.forEach((word, at) => {
    if (word.confidence >= leastConfidence) return
    const run = runs.at(-1)
    if (run && run.at(-1) === words[at - 1]) run.push(word)
    else runs.push([word])
  })
  return runs.map((run) => ({
    start: run[0].start,
    end: run[run.length - 1].end,
    kind: 'poorFit',
    reason: run.every(({ confidence }) => confidence === 0)
      ? `no pronunciation for ${excerpt(run.map(({ text }) => text))}`
      : `the sound is unlike ${excerpt(run.map(({ text }) => text))}`,
    severity: run.reduce(
      (sum, { start, end, confidence }) => sum + (end - start) * (1 - confidence / leastConfidence),
      0,
    ),
  }))
}

export const worstFirst = (a: DoubtfulPlace, b: DoubtfulPlace): number => b.severity - a.severity

/**
 * `whole` is the sound's extent in seconds, which a word at either end of its `frames` reaches. `pinned` has the exact
 * seconds of the frames at which boundaries were pinned.
 */
export function timedWords(
  alignment: LooseAlignment,
  text: readonly string[],
  clock: FrameClock,
  frames: number,
  whole: FrameSpan,
  pinned: readonly (readonly [frame: number, seconds: number])[] = [],
): TimedWords {
  const exact = new Map([[0, whole.start], [frames, whole.end], ...pinned])
  const timeOf = (frame: number): number => {
    const seconds = exact.get(frame) ?? Math.round(secondsAt(clock, frame) * 1e4) / 1e4
    return Math.min(whole.end, Math.max(whole.start, seconds))
  }
  const timed = ({ start, end }: FrameSpan): FrameSpan => ({ start: timeOf(start), end: timeOf(end) })
  const rounded = (confidence: number): number => Math.ceil(confidence * 1000) / 1000
  const words = alignment.words.map((word) => ({
    text: text[word.index],
    ...timed(word),
    confidence: rounded(
      word.phones.reduce((sum, { confidence }) => sum + confidence, 0) / word.phones.length,
    ),
    phones: word.phones.map((phone) => ({
      text: phone.text,
      ...timed(phone),
      confidence: rounded(phone.confidence),
    })),
  }))
  const indices = alignment.words.map(({ index }) => index)
  const doubtful = [
    ...untranscribed(alignment.unknown.map(timed), words),
    ...unsaid(text, indices, words, whole),
    ...poorFits(words),
  ]
  return { words, doubtful: doubtful.sort(worstFirst) }
}
