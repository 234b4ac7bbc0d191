// Master label files.
//   file:   #!MLF!#, then entries; the header may recur
//   entry:  "name", label lines, a line with one dot; or "pattern" -> folder; or "pattern" => folder
//   label:  [start [end]] name [score] [unit [score] [word]]; or /// before an alternative, which is left unread
import fs from 'node:fs'
import path from 'node:path'
import { InputError, type Place } from '../../schema/errors.ts'
import { limits } from '../io/limits.ts'
import { extensionOf, isFolder, keyOfFile, resolveListedPath } from '../io/paths.ts'
import { expected, quoted, readLines, type TextLine } from '../io/text.ts'
import { writeFileAtomically } from '../io/write.ts'
import { keyOfName, matchesWildcards, uniqueKeys } from '../keys.ts'
import type { LabelList } from '../label-list.ts'
import { type Draft, type MlfSegment, parseLabel, type RawEntry, rawLabelFile } from './label-lines.ts'
import { formatHtkString, octal, quoteHtkString, unescapeHtk } from './strings.ts'
import { standardPeriod, type TimeOptions, unitsPerFrame } from './time-unit.ts'

const header = '#!MLF!#'
/** So many labels settle a file's unit of time. */
const labelsToJudge = 5000

export type { MlfSegment }

export interface MlfTranscript {
  readonly key: string
  /** False for a bare transcript. */
  readonly timed: boolean
  readonly segments: readonly MlfSegment[]
}

/** Also the `Place` of the entry's name. */
export interface MlfEntry extends MlfTranscript {
  readonly file: string
  readonly line: number
}

export interface MlfOptions extends TimeOptions {
  /** Keep fractions of a frame instead of rounding. */
  readonly exactTimes?: boolean
}

function finishEntry(
  { key, file, line, labels }: RawEntry,
  perFrame: number,
  { exactTimes }: MlfOptions,
): MlfEntry {
  if (labels.some(({ start }) => start < 0)) {
    for (const label of labels) label.start = label.end = 0
    return { key, file, line, timed: false, segments: labels }
  }
  const toFrame = (time: number): number => (exactTimes ? time / perFrame : Math.floor(time / perFrame + 0.5))
  const segments: Draft[] = []
  let dropped: Draft | undefined
  for (const label of labels) {
    label.start = toFrame(label.start)
    label.end = toFrame(label.end)
    // A phone or word may begin with a state that takes no frame; its mark moves on to the next.
    label.unit ??= dropped?.unit
    label.word ??= dropped?.word
    dropped = label.start === label.end ? label : undefined
    if (!dropped) segments.push(label)
  }
  return { key, file, line, timed: true, segments }
}

/** The labels of one utterance: HTK's `.lab`, TIMIT's `.phn` and `.wrd`, Festival's or Audacity's. */
export function readLabelFile(file: string, options: MlfOptions = {}, key = keyOfFile(file)): MlfEntry {
  const entry = rawLabelFile(file, key)
  const kind = ['.phn', '.wrd'].includes(extensionOf(file)) ? 'timit' : 'lab'
  return finishEntry(entry, unitsPerFrame(file, kind, entry.labels, options), options)
}

/** A backslash parts Windows folders. One that belongs to the key is written in octal, with the character after it. */
function keyOfEntryName(name: string, place: Place): string {
  const escapes = /\\134(?:\\[0-3][0-7]{2})+|\\3[0-7]{2}(?:\\[23][0-7]{2})+|\\["'\\]|\\0(?:11|12|15)/g
  const unescaped = name.replace(escapes, (run) => {
    const text = unescapeHtk(run, place)
    return run.startsWith('\\134') ? text.replaceAll('\\', '\0') : text
  })
  return keyOfName(unescaped).replace(/^\*\//, '').replaceAll('\0', '\\')
}

function* searchFolder(search: RegExpExecArray, line: TextLine): Generator<RawEntry> {
  const [, pattern, arrow, written] = search
  const folder = resolveListedPath(written.replace(/^"(.*)"$/, '$1'), line.file)
  if (!isFolder(folder)) throw new InputError(`there is no folder ${quoted(folder)}. Correct the path.`, line)
  const extension = /^\.\w+$/.test(extensionOf(pattern)) ? extensionOf(pattern) : '.lab'
  const wanted = path.posix.basename(keyOfEntryName(pattern, line))
  for (const name of fs.readdirSync(folder, { recursive: arrow === '=>', encoding: 'utf8' }).sort()) {
    if (extensionOf(name) !== extension || !matchesWildcards(wanted, keyOfFile(name))) continue
    yield rawLabelFile(path.join(folder, name), keyOfName(name))
  }
}

function* rawEntries(file: string): Generator<RawEntry, void> {
  const requireUnique = uniqueKeys()
  let sawHeader = false
  let open: (RawEntry & { inAlternative: boolean }) | undefined
  const unclosed = (key: string, place: Place): InputError =>
    new InputError(
      `the entry ${quoted(key)} is not closed. Is the file truncated? End it with a line ".".`,
      place,
    )

  for (const line of readLines(file)) {
    const { text } = line
    if (open) {
      if (text === '.') {
        yield open
        open = undefined
      } else if (text === header || /^"\S*\.(lab|rec)"$/i.test(text)) throw unclosed(open.key, line)
      else if (text === '///') open.inAlternative = true
      else if (!open.inAlternative) open.labels.push(parseLabel(line))
    } else if (text === header) {
      sawHeader = true
    } else if (!sawHeader) {
      throw expected(`the header ${header}`, text, line)
    } else {
      const search = /^"([^"]*)"[ \t]+([-=]>)[ \t]+(.+)$/.exec(text)
      if (search) {
        yield* searchFolder(search, line)
        continue
      }
      const isQuoted = text.length > 2 && /^["']/.test(text) && text.endsWith(text[0])
      if (!isQuoted && /[ \t"]|^\.$/.test(text))
        throw expected('an utterance name in double quotes', text, line)
      const key = keyOfEntryName(isQuoted ? text.slice(1, -1) : text, line)
      requireUnique(key, line)
      open = { key, file, line: line.line, labels: [], inAlternative: false }
    }
  }
  if (open) throw unclosed(open.key, open)
  if (!sawHeader) throw expected(`the header ${header}`, undefined, { file, line: 1 })
}

/** The entries one at a time, so that a large file need not be held. Segments without frames are dropped. */
export function* mlfEntries(file: string, options: MlfOptions = {}): Generator<MlfEntry, void> {
  const waiting: RawEntry[] = []
  let perFrame: number | undefined
  function* release(): Generator<MlfEntry, void> {
    perFrame ??= unitsPerFrame(
      file,
      'mlf',
      waiting.flatMap(({ labels }) => labels),
      options,
    )
    for (const entry of waiting.splice(0)) yield finishEntry(entry, perFrame, options)
  }
  let labelsSeen = 0
  for (const entry of rawEntries(file)) {
    waiting.push(entry)
    if ((labelsSeen += entry.labels.length) >= labelsToJudge) yield* release()
  }
  yield* release()
}

export function readMlf(file: string, options?: MlfOptions): MlfEntry[] {
  return [...mlfEntries(file, options)]
}

/** A segment's class: its name's place in `labels` or, with no list, its fourth field. */
export function classOfSegment(entry: MlfEntry, segment: MlfSegment, labels?: LabelList): number {
  const id = labels ? labels.ids.get(segment.name) : segment.score
  if (id !== undefined && id >= 0 && id === (id | 0)) return id
  throw new InputError(
    labels
      ? `the label ${quoted(segment.name)} of ${quoted(entry.key)} is not in the label list. Add it, or use the list that belongs to these labels.`
      : 'with no label list, each line must be "start end name classId". Give a label list.',
    { file: entry.file, line: segment.line },
  )
}

/** The frames of an entry whose segments start at 0 and follow without gap or overlap; throws for any other. */
export function contiguousFrames(entry: MlfEntry): number {
  const { key, file } = entry
  if (!entry.timed)
    throw new InputError(`${quoted(key)} has no times. Frame labels need an alignment.`, entry)
  let frames = 0
  for (const { start, end, line } of entry.segments) {
    if (start !== frames) {
      throw new InputError(
        `${quoted(key)} has ${start > frames ? 'a gap' : 'an overlap'}: this segment starts at frame ${start}, ` +
          `not ${frames}. Segments must follow each other from time 0.`,
        { file, line },
      )
    }
    frames = end
  }
  if (frames > limits.utteranceFrames) {
    throw new InputError(
      `${quoted(key)} is longer than the limit of ${limits.utteranceFrames} frames. Split it.`,
      entry,
    )
  }
  return frames
}

/** The class of each frame. */
export function frameClasses(entry: MlfEntry, labels?: LabelList): Int32Array {
  const classes = new Int32Array(contiguousFrames(entry))
  for (const segment of entry.segments) {
    classes.fill(classOfSegment(entry, segment, labels), segment.start, segment.end)
  }
  return classes
}

function formatSegment(segment: MlfSegment, timed: boolean, period: number): string {
  const { start, end, name, score, unit, word } = segment
  const fields = timed ? [Math.round(start * period), Math.round(end * period)].map(String) : []
  fields.push(formatHtkString(name))
  // CNTK finds the unit and the word by position, so the scores before them are always written.
  const marks = [unit, word].filter((mark) => mark !== undefined).map(formatHtkString)
  if (score !== undefined || marks.length > 0) fields.push(String(score ?? 0))
  if (marks.length > 0) fields.push(marks.join(' 0 '))
  return `${fields.join(' ')}\n`
}

function formatEntryName(key: string): string {
  const parts = `${key}.lab`.split(/(\\+[^\\])/u)
  return `"${parts.map((part, at) => (at % 2 === 1 ? octal(part) : quoteHtkString(part).slice(1, -1))).join('')}"`
}

/** The text of an MLF, an entry at a time. */
export function* formatMlf(entries: Iterable<MlfTranscript>, period = standardPeriod): Generator<string> {
  yield `${header}\n`
  for (const { key, timed, segments } of entries) {
    const labels = segments.map((segment) => formatSegment(segment, timed, period))
    yield `${formatEntryName(key)}\n${labels.join('')}.\n`
  }
}

export function writeMlf(file: string, entries: Iterable<MlfTranscript>, period?: number): void {
  writeFileAtomically(file, formatMlf(entries, period))
}
