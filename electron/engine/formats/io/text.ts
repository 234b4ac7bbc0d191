// Reads text files: any line ending, and composed Unicode.
import { InputError, type Place } from '../../schema/errors.ts'
import { type ByteSource, memorySource, openSource, readHead, readRange, withSource } from './bytes.ts'
import { declaredEncoding, decodeText } from './encoding.ts'
import { limits } from './limits.ts'

/** A line that is not blank, without the white space around it. `line` counts from 1, so this is also a `Place`. */
export interface TextLine {
  readonly file: string
  readonly line: number
  readonly text: string
}

export interface TextOptions {
  /** Leave Unicode as written instead of composing it (NFC). For paths, which a file system compares by bytes. */
  readonly asWritten?: boolean
}

const blockBytes = 1 << 20

const byteOrderMarks = new Map([
  ['efbbbf', 'utf-8'],
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
])

/** UTF-16 is recoded as UTF-8, so that in what comes back a line always ends at a byte. */
export function asByteText(source: ByteSource): { source: ByteSource; encoding: string } {
  const { file, size } = source
  const head = readHead(source, 3).toString('hex')
  const encoding = byteOrderMarks.get(head) ?? byteOrderMarks.get(head.slice(0, 4)) ?? declaredEncoding(file)
  if (!encoding.startsWith('utf-16')) return { source, encoding }
  requireDocument(source)
  const text = decodeText(readRange(source, 0, size), { file, line: 1 }, encoding)
  return { source: memorySource(Buffer.from(text), file), encoding: 'utf-8' }
}

function requireDocument({ file, size }: ByteSource): void {
  if (size <= limits.documentBytes) return
  throw new InputError('is over the limit of 256 MiB for this kind of text file. Split it.', { file })
}

function decodeBlock(bytes: Buffer, start: Place, encoding: string, { asWritten }: TextOptions = {}): string {
  const zero = bytes.indexOf(0)
  if (zero >= 0) {
    throw new InputError('holds binary data where text is needed. If it is text, save it as UTF-8.', {
      file: start.file,
      offset: (start.offset ?? 0) + zero,
    })
  }
  // Joined files carry a byte order mark in the middle.
  const written = decodeText(bytes, start, encoding).replaceAll('\ufeff', '')
  const text = asWritten ? written : written.normalize('NFC')
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text
}

/** A whole document, with `\n` for every line ending. */
export function readText(file: string, options?: TextOptions): string {
  return withSource(
    file,
    (stored) => {
      const { source, encoding } = asByteText(stored)
      requireDocument(source)
      return decodeBlock(readRange(source, 0, source.size), { file, line: 1 }, encoding, options)
    },
    false,
  )
}

/** The next whole lines from `offset`, or undefined if one line passes the limit. */
function readBlock(source: ByteSource, offset: number): Buffer | undefined {
  for (const length of [blockBytes, limits.lineBytes]) {
    if (offset + length >= source.size) return readRange(source, offset, source.size - offset)
    const bytes = readRange(source, offset, length)
    // A CR in the last byte may be half of a CRLF.
    const end = bytes.lastIndexOf(10) + 1 || bytes.lastIndexOf(13, -2) + 1
    if (end > 0) return bytes.subarray(0, end)
  }
  return undefined
}

function* linesOf(stored: ByteSource, options?: TextOptions): Generator<TextLine, void> {
  const { source, encoding } = asByteText(stored)
  const { file } = source
  let line = 1
  for (let offset = 0; offset < source.size;) {
    const bytes = readBlock(source, offset)
    if (!bytes) {
      throw new InputError('this line is longer than the limit of 16 MiB. Is it the right file?', {
        file,
        line,
      })
    }
    const rows = decodeBlock(bytes, { file, line, offset }, encoding, options).split('\n')
    for (let row = 0; row < rows.length; row++) {
      const text = trimBlanks(rows[row])
      if (text !== '') yield { file, line: line + row, text }
    }
    line += rows.length - 1
    offset += bytes.length
  }
}

/** The lines that are not blank, a block at a time, so the file may be any size. */
export function* readLines(file: string, options?: TextOptions): Generator<TextLine, void> {
  const source = openSource(file, false)
  try {
    yield* linesOf(source, options)
  } finally {
    source.close()
  }
}

/** Unlike `trim`, keeps no-break and ideographic spaces, which can be labels. */
function trimBlanks(text: string): string {
  let start = 0
  let end = text.length
  while (start < end && text.charCodeAt(start) <= 32) start++
  while (end > start && text.charCodeAt(end - 1) <= 32) end--
  return text.slice(start, end)
}

/** Splits a trimmed line at spaces and tabs. */
export function splitFields(text: string): string[] {
  return text === '' ? [] : text.split(/[ \t]+/)
}

/** Splits what people type, and word processors too: at any kind of space. */
export function splitWords(text: string): string[] {
  return text.match(/\S+/g) ?? []
}

/** The first field of a trimmed line, and the rest as written. */
export function splitFirstField(text: string): [string, string] {
  const gap = /[ \t]+/.exec(text)
  return gap ? [text.slice(0, gap.index), text.slice(gap.index + gap[0].length)] : [text, '']
}

/** A piece of a line keeps the line's whole block in memory. Copy any piece that outlives the reading. */
export function detached(text: string): string {
  return Buffer.from(text).toString()
}

/** Users' text for a message: quoted, and cut if long. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}...` : text)
}

const decimal = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i

export function isDecimal(text: string): boolean {
  return decimal.test(text)
}

/** A decimal, or infinity or NaN as C and Python print them; undefined for other text. */
export function toNumber(text: string): number | undefined {
  if (decimal.test(text)) return Number(text)
  if (/^[-+]?(inf|infinity|1\.?#inf0*)$/i.test(text)) return text.startsWith('-') ? -Infinity : Infinity
  return /^[-+]?(nan(\(ind\))?|1\.#(qnan|ind)0*)$/i.test(text) ? NaN : undefined
}

/** A finite number. `what` names it in the error, as in "a start time". */
export function parseNumber(text: string | undefined, what: string, place: Place): number {
  const value = text !== undefined && decimal.test(text) ? Number(text) : NaN
  if (!Number.isFinite(value)) throw expected(what, text, place)
  return value
}

/** A whole number from 0 to `most`. */
export function parseCount(text: string | undefined, what: string, place: Place, most = 2 ** 31 - 1): number {
  if (text === undefined || !/^\d+$/.test(text)) throw expected(what, text, place)
  if (Number(text) > most) throw expected(`${what} of at most ${most}`, text, place)
  return Number(text)
}

export function expected(what: string, found: string | undefined, place: Place): InputError {
  const actual = found === undefined ? 'nothing' : quoted(found)
  return new InputError(
    `expected ${what}, found ${actual}. Correct it, or check that this is the right file.`,
    place,
  )
}

/** The shortest decimal that reads back as the same float32. */
export function formatFloat32(value: number): string {
  if (Object.is(value, -0)) return '-0'
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits))
    if (Math.fround(short) === value) return String(short)
  }
  return String(Number(value.toPrecision(9)))
}

/** Text of which each item is a line. */
export function joinLines(lines: readonly string[]): string {
  return lines.length === 0 ? '' : `${lines.join('\n')}\n`
}
