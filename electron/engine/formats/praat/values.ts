// A TextGrid in any of Praat's forms is one run of values. In text they are numbers, "strings" with doubled quotes and
// <flags>, and all else (names, = signs, [indices], ! comments) is decoration. In binary they are big-endian.
import type { Place } from '../../schema/errors.ts'
import type { ByteSource } from '../io/bytes.ts'
import { ByteCursor } from '../io/cursor.ts'
import { expected, isDecimal, parseCount, parseNumber } from '../io/text.ts'

export interface Values {
  readonly place: Place
  className(): string
  string(what: string): string
  time(): number
  count(): number
  exists(): boolean
}

export class TextValues implements Values {
  private readonly token = /"|![^\n]*|\[[^\]\n[]*\]|[^\s"=[]+|\n/g
  private line = 1

  constructor(
    private readonly text: string,
    private readonly file: string,
  ) {}

  get place(): Place {
    return { file: this.file, line: this.line }
  }

  /** A string keeps its opening quote, to tell it from the other kinds. */
  next(): string | undefined {
    for (let match = this.token.exec(this.text); match; match = this.token.exec(this.text)) {
      const [token] = match
      if (token === '\n') this.line++
      else if (token === '"') return this.restOfString(match.index)
      else if (token.startsWith('<') || isDecimal(token)) return token
    }
    this.token.lastIndex = this.text.length
    return undefined
  }

  private restOfString(start: number): string {
    let end = this.text.indexOf('"', start + 1)
    while (end >= 0 && this.text[end + 1] === '"') end = this.text.indexOf('"', end + 2)
    if (end < 0) throw expected('a closing quote', undefined, this.place)
    const content = this.text.slice(start + 1, end)
    this.token.lastIndex = end + 1
    this.line += content.split('\n').length - 1
    return `"${content.replaceAll('""', '"')}`
  }

  string(what: string): string {
    const value = this.next()
    if (!value?.startsWith('"')) throw expected(what, value, this.place)
    return value.slice(1)
  }

  time(): number {
    return parseNumber(this.next(), 'a time', this.place)
  }

  className(): string {
    return this.string('a class in quotes')
  }

  count(): number {
    return parseCount(this.next(), 'a count', this.place)
  }

  exists(): boolean {
    const flag = this.next()
    if (flag !== '<exists>' && flag !== '<absent>') throw expected('<exists>', flag, this.place)
    return flag === '<exists>'
  }
}

export const binarySignature = 'ooBinaryFile'
/** In place of a string's length: the length follows, and then UTF-16 instead of ASCII. */
const wideString = 0xffff

export class BinaryValues implements Values {
  private readonly cursor: ByteCursor

  constructor(source: ByteSource) {
    this.cursor = new ByteCursor(source, binarySignature.length)
  }

  get place(): Place {
    return { file: this.cursor.source.file, offset: this.cursor.offset }
  }

  private uint16(): number {
    return this.cursor.uint8() * 256 + this.cursor.uint8()
  }

  className(): string {
    return this.cursor.ascii(this.cursor.uint8())
  }

  string(): string {
    const length = this.uint16()
    if (length !== wideString) return this.cursor.ascii(length)
    let text = ''
    // The length counts characters, of which some take two units.
    for (let left = this.uint16(); left > 0;) {
      const unit = this.uint16()
      text += String.fromCharCode(unit)
      if (unit < 0xd800 || unit > 0xdbff) left--
    }
    return text.normalize('NFC')
  }

  time(): number {
    return parseNumber(String(this.cursor.bytes(8).readDoubleBE()), 'a time', this.place)
  }

  count(): number {
    return this.uint16() * 65536 + this.uint16()
  }

  exists(): boolean {
    return this.cursor.uint8() !== 0
  }
}
