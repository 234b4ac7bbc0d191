// Aligns one stretch of scores to words that may not all be said in it, and may not be all that is said.
import { type Looseness, transcriptGraph } from '../../../automata/transcript-graph.ts'
import type { FloatMatrix } from '../../../formats/matrix.ts'
import { type FrameClock, secondsPerFrame } from '../../../schema/frame-clock.ts'
import type { Skipped } from '../../../schema/outcome.ts'
import type { Speller } from '../../../text/speller.ts'
import { align, type AlignedPhone, type Alignment, type Pin, spokenPhones } from '../align.ts'
import { meanBoundaries } from './boundaries.ts'
import { FrameFit, type Sounds } from './frame-fit.ts'

/** What aligning needs to know of a model. */
export interface Listener {
  readonly speller: Speller
  readonly sounds: Sounds
  readonly clock: FrameClock
  /** Those that an HMM's scores have had taken off. */
  readonly logPriors?: Float64Array
}

/** Frames [start, end), which need not be whole. */
export interface FrameSpan {
  readonly start: number
  readonly end: number
}

export interface HeardPhone extends FrameSpan {
  readonly text: string
  /** From 0 to 1: the mean share that this phone has of its frames' likelihood. */
  readonly confidence: number
}

export interface HeardWord extends FrameSpan {
  /** Into the transcript. */
  readonly index: number
  readonly phones: readonly HeardPhone[]
}

export interface LooseAlignment {
  readonly status: 'aligned'
  /** The words that were said, in order. */
  readonly words: readonly HeardWord[]
  /** Speech that the transcript lacks. */
  readonly unknown: readonly FrameSpan[]
}

/**
 * What the words of a window are: `checked` by the user, so that all are said and nothing else is; the `whole` transcript of
 * a short sound; or part of a long one's, in a window that is `goingOn` or `last`.
 */
export type WindowText = 'checked' | 'whole' | 'goingOn' | 'last'

// In nats x seconds, since a model with longer frames has fewer scores to set against them.
const skipCost = 0.45
const unknownSpeechCost = 0.5

/** Less the silence at either end, which unknown speech takes as readily as a pause does. Undefined if that is all. */
function speechIn({ start, end }: FrameSpan, fit: FrameFit): FrameSpan | undefined {
  while (start < end && !fit.isSpeech(start)) start++
  while (start < end && !fit.isSpeech(end - 1)) end--
  return start < end ? { start, end } : undefined
}

/** Of a word that stands for unknown speech. An edge with no silence inside it stays against its neighbour. */
function withoutPauses({ start, end }: FrameSpan, fit: FrameFit): FrameSpan {
  const inner = { start: Math.ceil(start), end: Math.floor(end) }
  const speech = speechIn(inner, fit) ?? inner
  return {
    start: speech.start > inner.start ? speech.start : start,
    end: speech.end < inner.end ? speech.end : end,
  }
}

function confidenceOf(
  { start, end }: AlignedPhone,
  classes: Int32Array,
  fit: FrameFit,
  { ofClass }: Sounds,
): number {
  if (classes[start] < 0) return 0
  const sound = ofClass[classes[start]]
  let [sum, frames] = [0, 0]
  // The blanks after a CTC label say nothing about it.
  for (let frame = start; frame < end && ofClass[classes[frame]] === sound; frame++, frames++)
    sum += fit.shareOf(sound, frame)
  return sum / frames
}

export function alignWindow(
  { speller, sounds, clock, logPriors }: Listener,
  scores: FloatMatrix,
  words: readonly string[],
  text: WindowText,
  pins: readonly Pin[] = [],
): LooseAlignment | Skipped {
  const fit = new FrameFit(scores, sounds)
  const { unknownSpeech } = fit
  const search = (looseness?: Looseness): Alignment | Skipped => {
    const transcript = transcriptGraph(speller, words, { looseness, hearsAnySpeech: true })
    return transcript.status === 'built'
      ? align([{ transcript, scores, unknownSpeech, pins }], 1)[0]
      : transcript
  }
  const perFrame = 1 / secondsPerFrame(clock)
  const exact = text === 'checked' || (text === 'whole' && fit.isGuessing) ? search() : undefined
  const alignment =
    exact && (exact.status === 'aligned' || text === 'checked')
      ? exact
      : search({
          skipCost: skipCost * perFrame,
          unknownSpeechCost: unknownSpeechCost * perFrame,
          isOpenEnded: text === 'goingOn',
        })
  if (alignment.status === 'skipped') return alignment
  const { classes } = alignment
  // CTC's labels have no durations to refine, and a mean could move a boundary past a pinned one.
  const means =
    speller.blank === undefined && !pins.length
      ? meanBoundaries(classes, scores, unknownSpeech, logPriors)
      : undefined
  const refined = ({ start, end }: FrameSpan): FrameSpan => ({
    start: means?.get(start) ?? start,
    end: means?.get(end) ?? end,
  })

  const phonesOf = new Map<number, HeardPhone[]>()
  for (const phone of spokenPhones(alignment, clock, speller.blank)) {
    const isNoise = classes[phone.start] < 0 && pins.length === 0
    const span = isNoise ? withoutPauses(refined(phone), fit) : refined(phone)
    const heard = { text: phone.phone, ...span, confidence: confidenceOf(phone, classes, fit, sounds) }
    if (!phonesOf.get(phone.word)?.push(heard)) phonesOf.set(phone.word, [heard])
  }
  return {
    status: 'aligned',
    words: Array.from(phonesOf, ([index, phones]) => ({
      index,
      phones,
      start: phones[0].start,
      end: phones[phones.length - 1].end,
    })),
    unknown: alignment.phones.flatMap(
      (phone) => (phone.word < 0 && classes[phone.start] < 0 && speechIn(phone, fit)) || [],
    ),
  }
}
