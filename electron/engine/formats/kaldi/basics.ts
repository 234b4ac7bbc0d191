// The pieces that Kaldi's objects are made of. Numbers are little-endian.
import { isAscii } from 'node:buffer'
import { decodeText } from '../io/encoding.ts'
import { InputError } from '../../schema/errors.ts'
import { bytesOf } from '../io/bytes.ts'
import type { ByteCursor } from '../io/cursor.ts'
import { quoted, splitFields } from '../io/text.ts'

export const binaryMark = '\0B'
export const fstMagic = '\xd6\xfd\xb2\x7e'
const longestToken = 4096

export const endsLine = (byte: number): boolean => byte === 10 || byte === 13
const isSpace = (byte: number): boolean => byte === 32 || (byte >= 9 && byte <= 13)

export function unexpected(cursor: ByteCursor, what: string, found: string, offset?: number): InputError {
  const actual = found === '' && cursor.remaining === 0 ? 'the end of the file' : quoted(found)
  return cursor.error(
    `expected ${what}, found ${actual}. Check that the file is whole and of the right kind.`,
    offset,
  )
}

/** Moves past the binary mark, if that is next. */
export function takeBinaryMark(cursor: ByteCursor): boolean {
  const found = cursor.peek(2) === binaryMark
  if (found) cursor.skip(2)
  return found
}

export function skipSpaces(cursor: ByteCursor): void {
  while (cursor.remaining > 0) {
    if (isSpace(cursor.uint8())) continue
    cursor.offset--
    return
  }
}

/** The next word, and the one space or tab after it. Empty at the end of the file. */
export function readToken(cursor: ByteCursor): string {
  skipSpaces(cursor)
  const place = { file: cursor.source.file, offset: cursor.offset }
  const bytes = cursor.until(isSpace, longestToken)
  const token = isAscii(bytes) ? bytes.toString('latin1') : decodeText(bytes, place).normalize('NFC')
  if (/[ \t]/.test(cursor.peek(1))) cursor.skip(1)
  return token
}

export function requireToken(cursor: ByteCursor, wanted: string): void {
  const start = cursor.offset
  const token = readToken(cursor)
  if (token !== wanted) throw unexpected(cursor, wanted, token, start)
}

/** The fields up to the end of the line, which is passed. */
export function readLineFields(cursor: ByteCursor): string[] {
  const text = cursor.until(endsLine).toString('latin1')
  if (cursor.remaining > 0) cursor.skip(cursor.peek(2) === '\r\n' ? 2 : 1)
  return splitFields(text.trim())
}

export function readSizedInt(cursor: ByteCursor): number {
  const size = cursor.uint8()
  if (size !== 4) throw unexpected(cursor, 'a 4-byte integer', String.fromCharCode(size), cursor.offset - 1)
  return cursor.int32()
}

export function readSizedFloat(cursor: ByteCursor): number {
  const size = cursor.uint8()
  if (size !== 4 && size !== 8)
    throw unexpected(cursor, 'a float', String.fromCharCode(size), cursor.offset - 1)
  return size === 4 ? cursor.float32() : cursor.float64()
}

export function requireCount(cursor: ByteCursor, count: number): number {
  if (count < 0) throw unexpected(cursor, 'a count', String(count))
  return count
}

export function parseInt32(cursor: ByteCursor, text: string, what: string): number {
  const value = Number(text)
  if (!/^-?\d+$/.test(text) || value !== (value | 0)) throw unexpected(cursor, what, text)
  return value
}

export function encodeSizedInt(value: number): Buffer {
  return Buffer.concat([Buffer.of(4), bytesOf(Int32Array.of(value))])
}

/** Kaldi's keys, and CTM's fields, end at white space, so that is percent-encoded. */
export function withoutSpaces(text: string): string {
  return text.replace(/[ \t-\r]/g, encodeURIComponent)
}
