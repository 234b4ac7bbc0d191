// The recordings that go with another toolkit's scores, and what their lengths say about the scores' frames.
import { listCorpus } from '../../corpus/layouts/list-corpus.ts'
import { withSource } from '../../formats/io/bytes.ts'
import { isFile, keyOfFile } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import { keyMatcher } from '../../formats/keys.ts'
import { audioFormatOf, readAudioSeconds } from '../../formats/speech/audio.ts'
import { InputError, isUserError } from '../../schema/errors.ts'
import {
  clockOf,
  type FrameClock,
  secondsAt,
  secondsPerFrame,
  standardClock,
  subsampled,
} from '../../schema/frame-clock.ts'
import { countOf } from '../../schema/quantities.ts'
import type { SoundSource } from '../../schema/utterance-id.ts'
import type { ListedScores } from './dumps.ts'

export type AudioFinder = (key: string) => SoundSource | undefined

/** The frame rates of acoustic models. */
const usualClocks = [1, 2, 3, 4, 6, 8, 12, 16].map((factor) =>
  clockOf(secondsPerFrame(subsampled(standardClock, factor))),
)
/** Enough to tell the frame rate by. */
const mostMeasured = 200

/**
 * `audio` is a corpus or one recording, which goes with a lone matrix or else with the key of its own name.
 * With `mustMatch`, it is an error if no key has a recording.
 */
export function audioFinder(
  audio: string | undefined,
  listed: readonly ListedScores[],
  mustMatch = false,
): AudioFinder {
  if (audio === undefined) return () => undefined
  const isRecording = isFile(audio) && withSource(audio, audioFormatOf) !== undefined
  const recording = keyOfFile(audio)
  if (isRecording && listed.length === 1) return () => ({ recording, file: audio })
  const utterances = isRecording ? [{ key: recording, recording, file: audio }] : listCorpus(audio).utterances
  const find = keyMatcher(utterances.map(({ key }) => key))
  if (mustMatch && listed.every(({ key }) => find(key) === undefined)) {
    throw new InputError(
      `0 of ${listed.length} matched: the scores have keys such as ${quoted(listed[0].key)}, and the recordings ${quoted(utterances[0].key)}. Give both the same keys.`,
      { file: audio },
    )
  }
  return (key) => {
    const utterance: SoundSource | undefined = utterances[find(key) ?? -1]
    return (
      utterance && {
        recording: utterance.recording,
        file: utterance.file,
        channel: utterance.channel,
        start: utterance.start,
        end: utterance.end,
      }
    )
  }
}

/** Undefined if the recording cannot be read, which shows when it is played. */
function secondsOf({ file, start = 0, end }: SoundSource): number | undefined {
  if (end !== undefined) return end - start
  try {
    return readAudioSeconds(file) - start
  } catch (error) {
    if (isUserError(error)) return undefined
    throw error
  }
}

/** A model's convolutions lose a few frames at the edges, and its padding adds a few. */
function fits(clock: FrameClock, frames: number, seconds: number): boolean {
  return Math.abs(secondsAt(clock, frames) - seconds) <= 0.05 + 3 * secondsPerFrame(clock) + 0.01 * seconds
}

/** A warning, if the recording is not as long as the scores. */
export function notesOnLength(audio: SoundSource | undefined, frames: number, clock: FrameClock): string[] {
  const seconds = audio && secondsOf(audio)
  if (seconds === undefined || fits(clock, frames, seconds)) return []
  return [
    `The recording lasts ${seconds.toFixed(2)} s, but the scores cover ${secondsAt(clock, frames).toFixed(2)} s. ` +
      'It may be another utterance’s, or the scores may be padded, cut or of a copy at another speed.',
  ]
}

const inMs = (seconds: number): string => `${Number((1000 * seconds).toPrecision(3))} ms`

/** The scores' frame rate: `asked` if the recordings bear it out, or else the usual one that their lengths give. */
export function workOutClock(
  listed: readonly ListedScores[],
  audioOf: AudioFinder,
  asked: number | undefined,
): { clock: FrameClock; notes: string[] } {
  const every = Math.ceil(listed.length / mostMeasured)
  const measured = listed.flatMap(({ key, frames }, at) => {
    const audio = at % every === 0 && frames > 0 ? audioOf(key) : undefined
    const seconds = audio && secondsOf(audio)
    return seconds === undefined ? [] : { key, frames, seconds }
  })
  if (measured.length === 0) {
    if (asked !== undefined) return { clock: clockOf(asked), notes: [] }
    const assumed = inMs(standardClock.shiftSeconds)
    return {
      clock: standardClock,
      notes: [
        `With no recording to go by, times take a row of scores for ${assumed}. --frame-seconds sets it.`,
      ],
    }
  }
  const typical = measured.map(({ frames, seconds }) => seconds / frames).sort((a, b) => a - b)[
    measured.length >> 1
  ]
  const distance = (clock: FrameClock): number => Math.abs(Math.log(clock.shiftSeconds / typical))
  const clock =
    asked === undefined ? usualClocks.reduce((a, b) => (distance(b) < distance(a) ? b : a)) : clockOf(asked)
  const misfitsOf = (other: FrameClock): typeof measured =>
    measured.filter(({ frames, seconds }) => !fits(other, frames, seconds))
  const fitsMost = (other: FrameClock): boolean => 2 * misfitsOf(other).length <= measured.length
  const misfits = misfitsOf(clock)
  const found = `The recordings’ lengths give a row of scores about ${inMs(typical)}`
  // A frame length that the user gives stands unless the recordings plainly have another.
  if (!fitsMost(clock) && (asked === undefined || (distance(clock) > 0.2 && usualClocks.some(fitsMost)))) {
    throw new InputError(
      asked === undefined
        ? `${found}, which is no usual frame length. Check that they belong to these scores; if they do, give the frame length (--frame-seconds).`
        : `${found}, not ${inMs(asked)}. Leave the frame length out (--frame-seconds), or give the recordings of these scores.`,
    )
  }
  const notes =
    asked === undefined
      ? [
          `A row of scores lasts ${inMs(clock.shiftSeconds)}, going by the recordings. --frame-seconds sets it.`,
        ]
      : []
  if (misfits.length > 0) {
    notes.push(
      `Not as long as their scores, and so perhaps of other utterances: ${misfits.length} of ${countOf(measured.length, 'recording')} measured, such as that of ${quoted(misfits[0].key)}.`,
    )
  }
  return { clock, notes }
}
