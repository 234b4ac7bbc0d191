// Script files, an utterance a line.
//   HTK:    path | alias=path, then optionally [first,last]
//   Kaldi:  key path | key path:offset, then optionally [first:last] or [first:last,firstColumn:lastColumn]
import { InputError } from '../schema/errors.ts'
import { isFile, listedPathResolver, type PathOptions, splitAlias } from './io/paths.ts'
import {
  detached,
  expected,
  parseCount,
  quoted,
  readLines,
  splitFirstField,
  type TextLine,
} from './io/text.ts'
import { keyOfName, uniqueKeys } from './keys.ts'
import type { Span } from './matrix.ts'

export interface ScpEntry {
  readonly key: string
  /** Absolute. The file may not exist. */
  readonly path: string
  readonly writtenPath: string
  /** Of a Kaldi object within its archive. */
  readonly offset?: number
  readonly rows?: Span
  readonly columns?: Span
  readonly line: number
}

export interface Scp {
  readonly dialect: 'htk' | 'kaldi'
  readonly entries: readonly ScpEntry[]
}

export interface ScpOptions extends PathOptions {
  /** For a list that is paired with another by line, where several lines may name one speaker's file. */
  readonly allowDuplicateKeys?: boolean
}

type Resolve = (written: string) => string

function parseSpan(first: string, last: string, line: TextLine): Span {
  const span = {
    first: parseCount(first, 'a first index', line),
    last: parseCount(last, 'a last index', line),
  }
  if (span.first > span.last) {
    throw new InputError(`the range starts at ${first}, after its end at ${last}. Correct the range.`, line)
  }
  return span
}

const htkRange = /\[[ \t]*(-?\d+)[ \t]*,[ \t]*(-?\d+)[ \t]*\]$/
const kaldiRange = /\[(?:(\d+):(\d+)|:)?(?:,(?:(\d+):(\d+)|:))?\]$/

function parseHtkLine(line: TextLine, resolve: Resolve): ScpEntry {
  const range = htkRange.exec(line.text)
  const [alias, writtenPath] = splitAlias(line.text.slice(0, range?.index).trim(), resolve)
  if (writtenPath === '') throw expected('alias=path[first,last]', line.text, line)
  return {
    key: keyOfName(alias.replace(/^\.\.\.[/\\]/, '')),
    path: resolve(writtenPath),
    writtenPath,
    rows: range ? parseSpan(range[1], range[2], line) : undefined,
    line: line.line,
  }
}

function parseKaldiLine(line: TextLine, resolve: Resolve): ScpEntry {
  const [key, location] = splitFirstField(line.text)
  if (location === '') throw expected('a key and a path', line.text, line)
  const range = kaldiRange.exec(location)
  const place = location.slice(0, range?.index)
  const offset = /:(\d+)$/.exec(place)
  const writtenPath = place.slice(0, offset?.index)
  return {
    key: detached(key.normalize('NFC')),
    path: resolve(writtenPath),
    writtenPath,
    offset: offset ? parseCount(offset[1], 'a byte offset', line, Number.MAX_SAFE_INTEGER) : undefined,
    rows: range?.[1] ? parseSpan(range[1], range[2], line) : undefined,
    columns: range?.[3] ? parseSpan(range[3], range[4], line) : undefined,
    line: line.line,
  }
}

/** Throws if a script file's location is a shell command. */
export function refuseShellPipe(location: string, line: TextLine): void {
  if (!location.endsWith('|')) return
  throw new InputError(
    `${quoted(location)} is a shell pipe, and opening a file never runs a command. ` +
      'Run it yourself, save its output, and list that file.',
    line,
  )
}

/** An HTK path may hold spaces, so a space alone does not make a list Kaldi's. */
function dialectOf(lines: readonly TextLine[], resolve: Resolve): Scp['dialect'] {
  for (const line of lines.slice(0, 20)) {
    if (!/[ \t]/.test(line.text) || htkRange.test(line.text)) return 'htk'
    if (/:\d+(\[[\d:,]*\])?$/.test(line.text)) return 'kaldi'
    if (isFile(parseHtkLine(line, resolve).path)) return 'htk'
    if (isFile(parseKaldiLine(line, resolve).path)) return 'kaldi'
  }
  return lines.length === 0 || lines[0].text.includes('=') ? 'htk' : 'kaldi'
}

/** Reads an HTK or Kaldi list, telling which by its content. Opens none of the listed files. */
export function readScp(file: string, options: ScpOptions = {}): Scp {
  const lines = [...readLines(file, { asWritten: true })]
  for (const line of lines) refuseShellPipe(line.text, line)
  const resolve = listedPathResolver(file, options)
  const dialect = dialectOf(lines, resolve)
  const requireUnique = uniqueKeys()
  const entries = lines.map((line) => {
    const entry = dialect === 'htk' ? parseHtkLine(line, resolve) : parseKaldiLine(line, resolve)
    if (!options.allowDuplicateKeys) requireUnique(entry.key, line)
    return entry
  })
  return { dialect, entries }
}

/** The alias gets an extension, so that a dot in the key survives reading. */
export function formatHtkScpLine(key: string, path: string, rows?: Span): string {
  return `${key}.htk=${path}${rows ? `[${rows.first},${rows.last}]` : ''}\n`
}
