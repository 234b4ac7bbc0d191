// Aligns a sound of any length to one loose text, a window at a time, so that memory does not grow with the length.
// A first pass finds anchors. They say which words each window of the second pass may hold.
import type { FloatMatrix } from '../../../formats/matrix.ts'
import { type FrameClock, framesIn } from '../../../schema/frame-clock.ts'
import type { Skipped } from '../../../schema/outcome.ts'
import { type Anchor, appendHeard, appendSound, findAnchors, type SoundString } from './anchors.ts'
import { alignWindow, type FrameSpan, type HeardWord, type Listener, type LooseAlignment } from './window.ts'

export interface Sound {
  readonly frames: number
  /** Log-likelihoods of frames [first, end). */
  scoresOf(first: number, end: number): FloatMatrix
}

const windowSeconds = 40
/** A window's result is kept up to a pause in this part of it. What follows had too little sound after it. */
const cutBetween = [0.7, 0.93]
/** A heard sound is at least this long. */
const leastSoundSeconds = 0.02
/** About the most words that are said in a window. */
const windowWords = 180
/** An anchor may be this many words out. */
const anchorSlack = 8
/** Words that follow a skip or long unknown speech may be a chance likeness, unless they are many and fit well. */
const island = { secondsBefore: 1, leastWords: 6, leastConfidence: 0.3 }

function anchorsOf(
  { speller, sounds, clock }: Listener,
  sound: Sound,
  words: readonly string[],
  onProgress: (share: number) => void,
): Anchor[] {
  const [heard, written] = [0, 1].map((): SoundString => ({ sounds: [], places: [] }))
  words.forEach((word, index) => {
    for (const unit of speller.spell(word).at(0)?.units ?? [])
      appendSound(written, sounds.ofClass[speller.units[unit].classes[0]], index)
  })
  const step = framesIn(clock, windowSeconds)
  const leastFrames = speller.blank === undefined ? framesIn(clock, leastSoundSeconds) : 1
  // A separator is heard, but is in no word's spelling.
  const ofClass = sounds.ofClass.map((each, id) => (id === speller.separator ? sounds.pause : each))
  for (let first = 0; first < sound.frames; first += step) {
    const scores = sound.scoresOf(first, Math.min(sound.frames, first + step))
    appendHeard(heard, scores, first, { ofClass, pause: sounds.pause }, leastFrames)
    onProgress((first + scores.rows) / sound.frames)
  }
  return findAnchors(heard, written)
}

/** The words that a window may hold: those from `next` on, those near its anchors, and those before the anchor after it. */
function candidatesOf(
  anchors: readonly Anchor[],
  window: FrameSpan,
  next: number,
  wordCount: number,
): number[] {
  const limit = Math.min(
    wordCount,
    (anchors.find(({ frame }) => frame >= window.end)?.word ?? Infinity) + anchorSlack,
  )
  const inside = anchors
    .filter(({ frame }) => frame >= window.start && frame < window.end)
    .map(({ word }) => word)
  const landmarks = [next, ...inside, limit]
  return Array.from({ length: Math.max(0, limit - next) }, (_, at) => next + at).filter((word) =>
    landmarks.some((landmark) => Math.abs(word - landmark) < windowWords),
  )
}

function isConvincing(words: readonly HeardWord[]): boolean {
  const phones = words.flatMap((word) => word.phones)
  const confidence = phones.reduce((sum, phone) => sum + phone.confidence, 0) / phones.length
  return words.length >= island.leastWords && confidence >= island.leastConfidence
}

/** Takes back the unconvincing runs of words at a window's end. They may well be said later, where it could not see them. */
function withoutLastIslands(found: LooseAlignment, cut: number, clock: FrameClock): LooseAlignment {
  const { words, unknown } = found
  const longGap = framesIn(clock, island.secondsBefore)
  const beginsIsland = ({ index, start }: HeardWord, before: HeardWord | undefined): boolean =>
    index !== (before?.index ?? -1) + 1 ||
    unknown.some(
      (span) => span.start >= (before?.start ?? 0) && span.start < start && span.end - span.start >= longGap,
    )
  let kept = words.length
  for (let at = kept - 1; at >= 0; at--) {
    if (!beginsIsland(words[at], words[at - 1])) continue
    if (isConvincing(words.slice(at, kept))) break
    kept = at
  }
  const takenBack = words.slice(kept).filter(({ start }) => start < cut)
  const spans = [...unknown, ...takenBack.map(({ start, end }) => ({ start, end }))]
  return { ...found, words: words.slice(0, kept), unknown: spans.sort((a, b) => a.start - b.start) }
}

/** The middle of the longest stretch without words in the part of a window where it may be cut. */
function cutIn({ words }: LooseAlignment, frames: number): number {
  const [from, to] = cutBetween.map((share) => share * frames)
  const gaps = [...words.keys(), words.length].map((at) => ({
    start: Math.max(from, words[at - 1]?.end ?? 0),
    end: Math.min(to, words[at]?.start ?? frames),
  }))
  const { start, end } = gaps.reduce((best, gap) =>
    gap.end - gap.start > best.end - best.start ? gap : best,
  )
  return Math.round((start + end) / 2)
}

function shifted<Span extends FrameSpan>(span: Span, frames: number): Span {
  return { ...span, start: span.start + frames, end: span.end + frames }
}

/** `onProgress` gets the share done, and may throw to stop the work. */
export function alignSound(
  listener: Listener,
  sound: Sound,
  words: readonly string[],
  onProgress: (share: number) => void,
): LooseAlignment | Skipped {
  const windowFrames = framesIn(listener.clock, windowSeconds)
  if (sound.frames <= windowFrames && words.length <= 2 * windowWords)
    return alignWindow(listener, sound.scoresOf(0, sound.frames), words, 'whole')
  const firstPassShare = 0.35
  const anchors = anchorsOf(listener, sound, words, (share) => onProgress(firstPassShare * share))
  const said: HeardWord[] = []
  const unknown: FrameSpan[] = []
  for (let start = 0; start < sound.frames;) {
    const end = Math.min(sound.frames, start + windowFrames)
    const isOpenEnded = end < sound.frames
    const candidates = candidatesOf(anchors, { start, end }, (said.at(-1)?.index ?? -1) + 1, words.length)
    const texts = candidates.map((index) => words[index])
    const result = alignWindow(listener, sound.scoresOf(start, end), texts, isOpenEnded ? 'goingOn' : 'last')
    if (result.status === 'skipped') return result
    const cut = isOpenEnded ? cutIn(result, end - start) : end - start
    const found = isOpenEnded ? withoutLastIslands(result, cut, listener.clock) : result
    for (const word of found.words.filter((each) => each.start + each.end < 2 * cut)) {
      const phones = word.phones.map((phone) => shifted(phone, start))
      said.push({ ...shifted(word, start), index: candidates[word.index], phones })
    }
    for (const span of found.unknown.filter((each) => each.start < cut))
      unknown.push(shifted({ start: span.start, end: Math.min(span.end, cut) }, start))
    start += cut
    onProgress(firstPassShare + ((1 - firstPassShare) * start) / sound.frames)
  }
  return { status: 'aligned', words: said, unknown }
}
