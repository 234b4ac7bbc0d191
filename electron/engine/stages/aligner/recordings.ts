// Aligned utterances, and the recordings that they make up. All times are seconds on the recording's own axis.
import type { CtmUtterance } from '../../formats/ctm.ts'
import type { CsvValue } from '../../formats/csv.ts'
import type { Interval } from '../../formats/intervals.ts'
import type { TextGrid, Tier } from '../../formats/textgrid.ts'
import type { DoubtfulPlace, TimedWord, TimedWords } from '../../recognition/alignment/loose/timed-words.ts'

export interface AlignedUtterance extends TimedWords {
  readonly key: string
  /** The name of its TextGrid tier, or else its speaker in the corpus. */
  readonly speaker: string
  /** From 0. Absent for the mean of all channels. */
  readonly channel?: number
  readonly start: number
  readonly end: number
}

export interface RecordingDoubt extends DoubtfulPlace {
  readonly recording: string
  readonly speaker: string
}

export interface AlignedRecording {
  /** The name that its corpus gives it. */
  readonly recording: string
  readonly file: string
  readonly seconds: number
  /** The file of turns that was its transcript. */
  readonly textGrid?: string
  /** In order of time. */
  readonly utterances: readonly AlignedUtterance[]
  /** Worst first. */
  readonly doubtful: readonly RecordingDoubt[]
}

function tiersOfWords(words: readonly TimedWord[], prefix: string, origin = 0): Tier[] {
  const moved = ({ text, start, end }: Interval): Interval => ({
    text,
    start: start - origin,
    end: end - origin,
  })
  return [
    { name: `${prefix}words`, intervals: words.map(moved) },
    { name: `${prefix}phones`, intervals: words.flatMap(({ phones }) => phones.map(moved)) },
  ]
}

/** The tiers `words` and `phones`, timed from the utterance's start. */
export function gridOfUtterance({ words, start, end }: AlignedUtterance): TextGrid {
  return { duration: Number((end - start).toFixed(7)), tiers: tiersOfWords(words, '', start) }
}

/** Each speaker's words. Where a speaker's utterances overlap, the later goes to "SPEAKER 2", as a tier cannot hold both. */
export function tracksOf({ utterances }: AlignedRecording): Map<string, TimedWord[]> {
  const tracks = new Map<string, TimedWord[]>()
  for (const { speaker, words } of utterances) {
    let name = speaker
    const start = words.at(0)?.start ?? Infinity
    for (let copy = 2; (tracks.get(name)?.at(-1)?.end ?? 0) > start; copy++) name = `${speaker} ${copy}`
    const track = tracks.get(name) ?? []
    for (const word of words) track.push(word)
    tracks.set(name, track)
  }
  return tracks
}

/** The tiers `SPEAKER - words` and `SPEAKER - phones` for each speaker. */
export function gridOfRecording(recording: AlignedRecording): TextGrid {
  const tiers = [...tracksOf(recording)].flatMap(([speaker, words]) => tiersOfWords(words, `${speaker} - `))
  return { duration: recording.seconds, tiers }
}

export function ctmOfRecording({ recording, utterances }: AlignedRecording): CtmUtterance[] {
  return utterances.map(({ channel = 0, words }) => ({
    key: recording,
    channel: String(channel + 1),
    words: words.map(({ text, start, end }) => ({ text, start, end })),
  }))
}

export const csvColumns = 'recording speaker word word_start word_end phone start end confidence'.split(' ')

/** A row for each phone. */
export function csvRowsOf({ recording, utterances }: AlignedRecording): CsvValue[][] {
  return utterances.flatMap(({ speaker, words }) =>
    words.flatMap((word) =>
      word.phones.map(({ text, start, end, confidence }) => [
        ...[recording, speaker, word.text, word.start, word.end],
        ...[text, start, end, confidence],
      ]),
    ),
  )
}
