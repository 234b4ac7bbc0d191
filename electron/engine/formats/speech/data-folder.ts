// A corpus of recordings, in one of two forms.
//   Kaldi:  wav.scp (recording path), and optionally text (key words...), segments (key recording start end)
//           and utt2spk (key speaker)
//   plain:  audio files, each with a .txt or .lab beside it; a subfolder holds one speaker
import fs from 'node:fs'
import path from 'node:path'
import { InputError } from '../../schema/errors.ts'
import { readLabelFile } from '../htk/mlf.ts'
import { extensionOf, isFile, isFolder, keyOfFile, listedPathResolver } from '../io/paths.ts'
import {
  expected,
  parseNumber,
  quoted,
  readLines,
  splitFields,
  splitFirstField,
  splitWords,
  type TextLine,
} from '../io/text.ts'
import { uniqueKeys } from '../keys.ts'
import { refuseShellPipe } from '../scp.ts'
import type { TimeSpan } from './audio.ts'

export interface SpokenUtterance extends TimeSpan {
  readonly key: string
  /** The utterance's own key where the speaker is unknown. */
  readonly speaker: string
  /** Absolute. The file may not exist. */
  readonly file: string
  /** Absent if the utterance has no transcript. */
  readonly words?: readonly string[]
}

export interface UtteranceProblem {
  readonly key: string
  readonly reason: string
}

export interface DataFolder {
  readonly utterances: readonly SpokenUtterance[]
  /** Keys that are listed, but have no recording. */
  readonly skipped: readonly UtteranceProblem[]
}

const audioExtensions = new Set(['.wav', '.flac', '.sph', '.wv1'])
const transcriptExtensions = ['.txt', '.lab']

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
function parseSegment(line: TextLine): TimeSpan & { recording: string } {
  const [recording, startText, endText] = splitFields(line.text)
  const start = parseNumber(startText, 'a start in seconds', line)
  return {
    recording,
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

function readKaldiFolder(folder: string): DataFolder {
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
  const skipped: UtteranceProblem[] = []
  for (const [key, { recording, ...span }] of segments) {
    const file = recordings.get(recording)
    const transcript = transcripts.get(key)
    const { start = 0, end = Infinity } = span
    if (file === undefined)
      skipped.push({ key, reason: `is cut from ${quoted(recording)}, which is not in wav.scp` })
    else if (start < 0 || end <= start)
      skipped.push({ key, reason: `has a segment from ${start} to ${end} s` })
    else {
      const speaker = speakers.get(key)?.text || key
      utterances.push({ key, speaker, file, ...span, words: transcript && splitWords(transcript.text) })
    }
  }
  for (const key of transcripts.keys()) {
    if (!segments.has(key)) skipped.push({ key, reason: `has a transcript, but is not in ${keysFile}` })
  }
  return { utterances, skipped }
}

/** Plain words; or HTK labels, if every line is "start end label". */
function readWords(file: string): string[] {
  const rows = Array.from(readLines(file), ({ text }) => splitWords(text))
  const isTimed = ([start, end, label]: string[]): boolean =>
    /^\d+ \d{3,}$/.test(`${start} ${end}`) && !!label
  if (rows.length === 0 || !rows.every(isTimed)) return rows.flat()
  // TIMIT gives a whole sentence after one pair of times.
  if (rows.length === 1) return rows[0].slice(2)
  return readLabelFile(file, { exactTimes: true }).segments.map(({ name }) => name)
}

function readPlainFolder(folder: string): DataFolder {
  const names = fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => name.split(path.sep).join('/'))
    .filter((name) => !/(^|\/)\./.test(name))
    .sort()
  const stemOf = (name: string): string =>
    path.posix.join(path.posix.dirname(name), keyOfFile(name)).normalize('NFC')
  const transcripts = new Map(
    names
      .filter((name) => transcriptExtensions.includes(extensionOf(name)))
      .map((name) => [stemOf(name), name]),
  )
  const recordings = names.filter((name) => audioExtensions.has(extensionOf(name)))
  // Speakers' folders often repeat file names, and then the folder is part of the key.
  const namesSuffice = new Set(recordings.map(keyOfFile)).size === recordings.length
  const requireUnique = uniqueKeys()
  const utterances = recordings.map((name) => {
    const key = namesSuffice ? keyOfFile(name) : stemOf(name)
    const file = path.join(folder, name)
    requireUnique(key, { file })
    const transcript = transcripts.get(stemOf(name))
    const speaker = name.includes('/') ? `${path.posix.dirname(name)}/` : key
    return {
      key,
      speaker,
      file,
      words: transcript === undefined ? undefined : readWords(path.join(folder, transcript)),
    }
  })
  return { utterances, skipped: [] }
}

/** Reads the lists and transcripts, and opens no recording. */
export function readDataFolder(folder: string): DataFolder {
  const place = { file: folder }
  if (isFile(folder)) throw new InputError('is a file. Name the folder that holds it.', place)
  if (!isFolder(folder)) throw new InputError('no such folder. Check the path.', place)
  const absolute = path.resolve(folder)
  const data = isFile(path.join(absolute, 'wav.scp')) ? readKaldiFolder(absolute) : readPlainFolder(absolute)
  if (data.utterances.length > 0) return data
  const [first] = data.skipped
  throw new InputError(
    first
      ? `no utterance has a recording. The first, ${quoted(first.key)}, ${first.reason}.`
      : 'holds no recordings. Give a folder with a wav.scp, or with WAV, FLAC or SPHERE files.',
    place,
  )
}
