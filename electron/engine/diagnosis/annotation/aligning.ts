// The aligner's results as documents that the window edits.
import { randomUUID } from 'node:crypto'
import path from 'node:path'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import { withSource } from '../../formats/io/bytes.ts'
import { extensionOf, isFile } from '../../formats/io/paths.ts'
import { audioFormatOf } from '../../formats/speech/audio.ts'
import { readTextGrid } from '../../formats/textgrid.ts'
import type { TimedWord } from '../../recognition/alignment/loose/timed-words.ts'
import { InputError } from '../../schema/errors.ts'
import type {
  AlignedStretch,
  AnnotationDocument,
  Interval,
  StretchRequest,
} from '../../schema/view/annotation.ts'
import type { AudioSource } from '../../schema/view/sound.ts'
import type { Aligner } from '../../stages/aligner/aligner.ts'
import { type AlignedRecording, tracksOf } from '../../stages/aligner/recordings.ts'
import { annotationOf, recordingOf } from './documents.ts'

const transcriptExtensions = ['.txt', '.lab', '.textgrid']

function intervalsOf(words: readonly TimedWord[]): Pick<AlignedStretch, 'words' | 'phones'> {
  const plain = ({ start, end, text, confidence }: Interval): Interval => ({ start, end, text, confidence })
  return { words: words.map(plain), phones: words.flatMap(({ phones }) => phones.map(plain)) }
}

/** If its transcript was a TextGrid, the tiers of that come first, as they were. */
function documentOf(aligned: AlignedRecording, model: string): AnnotationDocument {
  const { recording: key, file, seconds, textGrid, utterances } = aligned
  const given = textGrid === undefined ? undefined : readTextGrid(textGrid)
  const speakers = tracksOf(aligned)
  const nameOf = (speaker: string, level: string): string =>
    given || speakers.size > 1 ? `${speaker} - ${level}` : level
  const tiers = [...speakers].flatMap(([speaker, words]) =>
    Object.entries(intervalsOf(words)).map(([level, intervals]) => ({
      name: nameOf(speaker, level),
      intervals,
    })),
  )
  const grid = {
    ...given,
    key,
    duration: Math.max(seconds, given?.duration ?? 0),
    tiers: [...(given?.tiers ?? []), ...tiers],
  }
  const doubtful = aligned.doubtful.map(({ start, end, reason, speaker }) => ({
    start,
    end,
    reason,
    tier: nameOf(speaker, 'words'),
  }))
  const channels = new Set(utterances.map(({ channel }) => channel))
  const audio = { file, channel: channels.size === 1 ? utterances[0].channel : undefined }
  return {
    id: randomUUID(),
    annotation: annotationOf(grid, doubtful),
    ...recordingOf(audio),
    model,
    isSaved: false,
  }
}

/** Each folder or manifest is a corpus, and so are the loose recordings of one folder, with the transcripts beside them. */
function corporaOf(paths: readonly string[]): { data: string; files?: string[] }[] {
  const recordings = paths.filter((file) => isFile(file) && withSource(file, audioFormatOf) !== undefined)
  const whole = paths.filter(
    (file) =>
      !recordings.includes(file) && !(isFile(file) && transcriptExtensions.includes(extensionOf(file))),
  )
  if (recordings.length + whole.length === 0)
    throw new InputError(
      'These are only transcripts. Give their recordings too, or the folder that holds both.',
    )
  const folders = [...new Set(recordings.map((file) => path.dirname(file)))]
  return [
    ...whole.map((data) => ({ data })),
    ...folders.map((data) => ({ data, files: recordings.filter((file) => path.dirname(file) === data) })),
  ]
}

/** What is left to say once every recording has been tried. */
export interface AlignmentReport {
  readonly skipped: readonly SkippedUtterance[]
  readonly notes: readonly string[]
}

/** `model` is what `aligner` was opened from. */
export async function* alignedDocuments(
  aligner: Aligner,
  model: string,
  paths: readonly string[],
  onProgress: (share: number) => void,
): AsyncGenerator<AnnotationDocument, AlignmentReport> {
  const corpora = corporaOf(paths)
  const reports: AlignmentReport[] = []
  for (const [done, { data, files }] of corpora.entries()) {
    const alignment = await aligner.alignCorpus(data, {
      files,
      onProgress: (share) => onProgress((done + share) / corpora.length),
    })
    for await (const recording of alignment.recordings) yield documentOf(recording, model)
    reports.push(alignment)
  }
  return {
    skipped: reports.flatMap(({ skipped }) => skipped),
    notes: [...new Set(reports.flatMap(({ notes }) => notes))],
  }
}

/** The times of `piece` and of the result count from the start of `audio`, which may be a part of its file. */
export async function realignedPiece(
  aligner: Aligner,
  audio: AudioSource,
  piece: StretchRequest,
): Promise<AlignedStretch> {
  if (piece.text.trim() === '') return { words: [], phones: [], doubtful: [] }
  const origin = audio.start ?? 0
  const moved = <Timed extends { start: number; end: number }>(timed: Timed, by: number): Timed => ({
    ...timed,
    start: timed.start + by,
    end: timed.end + by,
  })
  const pins = piece.pins.map((pin) => ({ ...pin, seconds: pin.seconds + origin }))
  const { start, end } = moved(piece, origin)
  const aligned = await aligner.alignStretch({ ...audio, start, end }, piece.text, pins)
  const { words, phones } = intervalsOf(aligned.words)
  return {
    words: words.map((word) => moved(word, -origin)),
    phones: phones.map((phone) => moved(phone, -origin)),
    doubtful: aligned.doubtful.map(({ start, end, reason }) => moved({ start, end, reason }, -origin)),
  }
}
