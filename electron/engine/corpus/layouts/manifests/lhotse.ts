// Lhotse: JSON lines, often gzipped. Either cuts, each with its recording and its supervisions, or supervisions with a
// file of recordings beside them. A supervision is an utterance.
import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { listedPathResolver } from '../../../formats/io/paths.ts'
import { readLines, splitWords } from '../../../formats/io/text.ts'
import { InputError } from '../../../schema/errors.ts'
import { explain, type SkipCause } from '../../../schema/skip-cause.ts'
import { parseJsonLine, readJsonLines } from '../../json-lines.ts'
import { headOf, manifestLayout, type ManifestRow, withField } from './manifest.ts'

const Recording = z.object({
  id: z.string(),
  sources: z.array(z.object({ type: z.string(), channels: z.array(z.int()), source: z.string() })),
  transforms: z.array(z.object({ name: z.string() })).nullish(),
})
type Recording = z.output<typeof Recording>

const Supervision = z.object({
  id: z.string(),
  recording_id: z.string().default(''),
  /** In a cut, from the cut's start. */
  start: z.number(),
  duration: z.number(),
  channel: z.union([z.int(), z.array(z.int())]).default(0),
  text: z.string().nullish(),
  speaker: z.union([z.string(), z.number()]).nullish(),
})
type Supervision = z.output<typeof Supervision>

const Cut = z.object({
  id: z.string(),
  type: z.string().default('MonoCut'),
  start: z.number().default(0),
  duration: z.number().default(0),
  channel: Supervision.shape.channel,
  supervisions: z.array(Supervision).default([]),
  recording: Recording.nullish(),
})

const jsonLinesName = /\.jsonl?(\.gz)?$/i

function entryOf(
  supervision: Supervision,
  recording: Recording,
  resolve: (written: string) => string,
): ManifestRow['entry'] {
  const { duration, text, speaker } = supervision
  const key = supervision.id.normalize('NFC')
  const skip = (cause: SkipCause): ManifestRow['entry'] => ({ key, ...explain(cause) })
  const channels = [supervision.channel].flat()
  const source = recording.sources.find((each) => each.channels.includes(channels[0]))
  const transform = recording.transforms?.find(({ name }) => name !== 'Resample')
  if (!source)
    return skip({
      kind: 'unlistedRecording',
      recording: `${recording.id}, channel ${channels[0]}`,
      list: 'its sources',
    })
  if (source.type !== 'file')
    return skip({ kind: 'unreadEntry', what: `from a source of the type ${source.type}` })
  if (transform)
    return skip({ kind: 'unreadEntry', what: `from a recording with the transform ${transform.name}` })
  const [start, end] = [Math.max(0, supervision.start), supervision.start + duration]
  if (end <= start) return skip({ kind: 'badSegment', start, end })
  return {
    key,
    speaker: String(speaker ?? key),
    recording: recording.id,
    file: resolve(source.source),
    channel: channels.length === 1 ? source.channels.indexOf(channels[0]) : undefined,
    start,
    end,
    words: typeof text === 'string' ? splitWords(text.normalize('NFC')) : undefined,
  }
}

/** A cut's line with one of its supervisions replaced by any number. Null if none is left. */
function editedCut(text: string, id: string, edit: (supervision: object) => object[]): string | null {
  const { supervisions } = JSON.parse(text) as { supervisions?: { id: string }[] }
  const edited = (supervisions ?? []).flatMap((each) => (each.id === id ? edit(each) : each))
  return edited.length > 0 ? withField(text, 'supervisions', edited) : null
}

export const lhotseCuts = manifestLayout({
  name: jsonLinesName,
  head: /^\{.*"supervisions":\s*\[/,
  *rowsOf(file) {
    const resolve = listedPathResolver(file)
    for (const line of readLines(file, { asWritten: true })) {
      const { id: cutId, type, recording, supervisions, ...cut } = parseJsonLine(line, Cut)
      const inCut =
        supervisions.length > 0 ? supervisions : [{ ...cut, id: cutId, recording_id: '', start: 0 }]
      for (const supervision of inCut) {
        // A supervision that was cut in two is in both cuts, so only the cut's name is sure to be unique.
        const id = inCut.length === 1 ? cutId : `${cutId}-${supervision.id}`
        yield {
          line: line.line,
          entry: recording
            ? entryOf({ ...supervision, id, start: cut.start + supervision.start }, recording, resolve)
            : {
                key: id,
                ...explain({ kind: 'unreadEntry', what: `a ${type} with no recording of its own` }),
              },
          corrected: (text, typed) =>
            editedCut(text, supervision.id, (old) => [{ ...old, text: typed }]) ?? text,
          without: (text) => editedCut(text, supervision.id, () => []),
        }
      }
    }
  },
})

/** The file whose name differs in that one word or, failing that, all such files in the folder. */
function recordingsBeside(file: string): Map<string, Recording> {
  const folder = path.dirname(file)
  const lists = fs
    .readdirSync(folder)
    .filter(
      (name) =>
        jsonLinesName.test(name) &&
        /^\{(?!.*"supervisions").*"sources"/.test(headOf(path.join(folder, name))),
    )
  const twin = path.basename(file).replace('supervisions', 'recordings')
  if (lists.length === 0)
    throw new InputError('has no manifest of recordings beside it. Put the two in one folder.', { file })
  const recordings = (lists.includes(twin) ? [twin] : lists).flatMap((name) => [
    ...readJsonLines(path.join(folder, name), Recording),
  ])
  return new Map(recordings.map((recording) => [recording.id, recording]))
}

export const lhotseSupervisions = manifestLayout({
  name: jsonLinesName,
  head: /^\{.*"recording_id"/,
  *rowsOf(file) {
    const resolve = listedPathResolver(file)
    const recordings = recordingsBeside(file)
    for (const line of readLines(file, { asWritten: true })) {
      const supervision = parseJsonLine(line, Supervision)
      const { id: key, recording_id: id } = supervision
      const recording = recordings.get(id)
      yield {
        line: line.line,
        entry: recording
          ? entryOf(supervision, recording, resolve)
          : {
              key,
              ...explain({ kind: 'unlistedRecording', recording: id, list: 'the manifest of recordings' }),
            },
        corrected: (text, typed) => withField(text, 'text', typed),
      }
    }
  },
})
