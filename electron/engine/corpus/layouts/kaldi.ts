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
import { withoutTimes } from '../../text/timed-lines.ts'
import { countOf, someOf } from '../../schema/quantities.ts'
import { explain } from '../../schema/skip-cause.ts'
import type { SoundSource } from '../../schema/utterance-id.ts'
import type { SkippedUtterance } from '../corpus-types.ts'
import {
  type CorpusEdits,
  type CorpusLayout,
  type CorpusListing,
  editedLines,
  editedTranscripts,
  type FileChanges,
  firstFieldOf,
  isRecordingName,
  type SpokenUtterance,
} from './layout.ts'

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

function resolverIn(folder: string): (written: string) => string {
  return listedPathResolver(path.join(folder, 'wav.scp'), {
    folders: [process.cwd(), folder, path.dirname(folder)],
  })
}

function readRecordings(folder: string): Map<string, string> {
  const resolve = resolverIn(folder)
  return new Map(
    Array.from(readTable(path.join(folder, 'wav.scp'), true), ([key, line]) => {
      if (line.text === '') throw expected('a key and a path', key, line)
      refuseShellPipe(line.text, line)
      return [key, resolve(line.text)]
    }),
  )
}

/** Each key's words. Numbers before them are times only if every line has them. */
function wordsByKey(transcripts: ReadonlyMap<string, TextLine>): (key: string) => string[] | undefined {
  const isTimed = [...transcripts.values()].every(
    ({ text }) => text === '' || withoutTimes([text]).length < splitWords(text).length,
  )
  return (key) => {
    const text = transcripts.get(key)?.text
    return text === undefined ? text : isTimed ? withoutTimes([text]) : splitWords(text)
  }
}

function readKaldiFolder(folder: string, recordings: ReadonlyMap<string, string>): CorpusListing {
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

  const wordsOf = wordsByKey(transcripts)
  const utterances: SpokenUtterance[] = []
  const skipped: SkippedUtterance[] = []
  for (const [key, { recording, ...span }] of segments) {
    const file = recordings.get(recording)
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
        words: wordsOf(key),
      })
    }
  }
  for (const key of transcripts.keys()) {
    if (!segments.has(key)) skipped.push({ key, ...explain({ kind: 'noRecording', file: 'text' }) })
  }
  const cut = new Set(Array.from(segments.values(), ({ recording }) => recording))
  for (const key of recordings.keys())
    if (!cut.has(key)) skipped.push({ key, ...explain({ kind: 'noSegment' }) })
  return { utterances, skipped }
}

/** Kaldi's tables, by what their first field names. */
const tables = {
  key: /^(segments|utt2\w+|feats\.scp|vad\.scp)$/,
  recording: /^(wav\.scp|reco2\w+|stm)$/,
  speaker: /^(spk2\w+|cmvn\.scp)$/,
} as const

function changesIn(
  folder: string,
  names: readonly string[],
  all: readonly SpokenUtterance[],
  edits: CorpusEdits,
  out: string,
): FileChanges {
  const kept = all.filter(({ key }) => edits.get(key) !== null)
  const [resolve, resolveInCopy] = [folder, out].map(resolverIn)
  const changes: FileChanges = new Map()
  if (names.includes('text')) {
    const said = new Set(all.flatMap(({ key, words }) => (words ? key : [])))
    const added = kept
      .filter(({ key }) => edits.has(key) && !said.has(key))
      .map(({ key }) => `${key} ${edits.get(key)}\n`)
    changes.set('text', editedTranscripts(path.join(folder, 'text'), edits) + added.join(''))
  }
  for (const field of ['key', 'recording', 'speaker'] as const) {
    const gone = new Set(all.map((utterance) => utterance[field]))
    for (const utterance of kept) gone.delete(utterance[field])
    for (const name of names.filter((name) => tables[field].test(name))) {
      const edited = editedLines(path.join(folder, name), (text) => {
        const [first, rest] = [firstFieldOf(text), splitFirstField(text.trim())[1]]
        if (gone.has(first)) return null
        if (name === 'spk2utt')
          return [first, ...splitFields(rest).filter((key) => edits.get(key) !== null)].join(' ')
        return name === 'wav.scp' && resolveInCopy(rest) !== resolve(rest)
          ? `${first} ${resolve(rest)}`
          : text
      })
      changes.set(name, edited)
    }
  }
  return changes
}

export const kaldi: CorpusLayout = ({ folder, manifest, files }) => {
  const isOwnList =
    manifest === undefined || ['wav.scp', 'text', 'segments'].includes(path.basename(manifest))
  if (!isOwnList || !isFile(path.join(folder, 'wav.scp'))) return undefined
  const recordings = readRecordings(folder)
  const listing = readKaldiFolder(folder, recordings)
  const listed = new Set(recordings.values())
  const others = files().filter((name) => isRecordingName(name) && !listed.has(path.join(folder, name)))
  return {
    ...listing,
    notes:
      others.length > 0
        ? [`wav.scp leaves out ${countOf(others.length, 'recording')} of its folder: ${someOf(others)}.`]
        : [],
    isOnlyLists: true,
    changesFor: (edits, out) => changesIn(folder, files(), listing.utterances, edits, out),
  }
}
