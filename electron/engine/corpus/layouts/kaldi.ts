// A Kaldi data folder: wav.scp (recording path), and optionally text (key words...),
// segments (key recording start end [channel]) and utt2spk (key speaker).
import path from 'node:path'
import { isFile, listedPathResolver } from '../../formats/io/paths.ts'
import {
  expected,
  parseCount,
  parseNumber,
  quoted,
  readLines,
  splitFields,
  splitFirstField,
  splitWords,
  type TextLine,
} from '../../formats/io/text.ts'
import { uniqueKeys } from '../../formats/keys.ts'
import { refuseShellPipe } from '../../formats/scp.ts'
import { InputError } from '../../schema/errors.ts'
import { explain } from '../../schema/skip-cause.ts'
import type { SoundSource } from '../../schema/utterance-id.ts'
import type { SkippedUtterance } from '../corpus-types.ts'
import type { CorpusLayout, CorpusListing, SpokenUtterance } from './layout.ts'

/** Each line's rest, by its first field. An absent file gives an empty table. */
function readTable(file: string, asWritten = false): Map<string, TextLine> {
  const requireUnique = uniqueKeys()
  return new Map(
    Array.from(isFile(file) ? readLines(file, { asWritten }) : [], (line) => {
      const [key, text] = splitFirstField(line.text)
      requireUnique(key.normalize('NFC'), line)
      return [key.normalize('NFC'), { ...line, text }]
    }),
  )
}

function requireSomeMatch(
  table: ReadonlyMap<string, TextLine>,
  keys: readonly string[],
  keysFile: string,
): void {
  const [first] = table
  if (!first || keys.length === 0 || keys.some((key) => table.has(key))) return
  throw new InputError(
    `0 of ${keys.length} matched: ${keysFile} has keys such as ${quoted(keys[0])}, and this file such as ` +
      `${quoted(first[0])}. Use the same keys in both.`,
    { file: first[1].file },
  )
}

/** An end of -1 stands for the end of the recording. */
function parseSegment(line: TextLine): Omit<SoundSource, 'file'> {
  const [recording, startText, endText, channel] = splitFields(line.text)
  const start = parseNumber(startText, 'a start in seconds', line)
  return {
    recording,
    channel: channel === undefined ? channel : parseCount(channel, 'a channel, counted from 0', line),
    start,
    end: Number(endText) === -1 ? undefined : parseNumber(endText, 'an end in seconds', line),
  }
}

function readRecordings(folder: string): Map<string, string> {
  const list = path.join(folder, 'wav.scp')
  const resolve = listedPathResolver(list, { folders: [process.cwd(), folder, path.dirname(folder)] })
  return new Map(
    Array.from(readTable(list, true), ([key, line]) => {
      if (line.text === '') throw expected('a key and a path', key, line)
      refuseShellPipe(line.text, line)
      return [key, resolve(line.text)]
    }),
  )
}

function readKaldiFolder(folder: string): CorpusListing {
  const recordings = readRecordings(folder)
  const [segmentLines, transcripts, speakers] = ['segments', 'text', 'utt2spk'].map((name) =>
    readTable(path.join(folder, name)),
  )
  const keysFile = segmentLines.size > 0 ? 'segments' : 'wav.scp'
  const segments = new Map<string, ReturnType<typeof parseSegment>>(
    segmentLines.size > 0
      ? Array.from(segmentLines, ([key, line]) => [key, parseSegment(line)])
      : Array.from(recordings.keys(), (key) => [key, { recording: key }]),
  )
  for (const table of [transcripts, speakers]) requireSomeMatch(table, [...segments.keys()], keysFile)

  const utterances: SpokenUtterance[] = []
  const skipped: SkippedUtterance[] = []
  for (const [key, { recording, ...span }] of segments) {
    const file = recordings.get(recording)
    const transcript = transcripts.get(key)
    const { start = 0, end = Infinity } = span
    if (file === undefined)
      skipped.push({ key, ...explain({ kind: 'unlistedRecording', recording, list: 'wav.scp' }) })
    else if (start < 0 || end <= start) skipped.push({ key, ...explain({ kind: 'badSegment', start, end }) })
    else {
      const speaker = speakers.get(key)?.text || key
      utterances.push({
        key,
        speaker,
        recording,
        file,
        ...span,
        words: transcript && splitWords(transcript.text),
      })
    }
  }
  for (const key of transcripts.keys()) {
    if (!segments.has(key)) skipped.push({ key, ...explain({ kind: 'noRecording', file: 'text' }) })
  }
  return { utterances, skipped }
}

export const kaldi: CorpusLayout = {
  fits: ({ folder }) => isFile(path.join(folder, 'wav.scp')),
  read: ({ folder }) => readKaldiFolder(folder),
}
