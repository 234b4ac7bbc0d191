// Kaldi matrices and vectors. After the binary mark, a token names the form:
//   FM DM     sized rows and columns, then floats or doubles by row
//   FV DV     a sized length, then floats or doubles
//   CM2 CM3   min, range, rows, columns, then 16 or 8 bits a value by row
//   CM        the same header, four 16-bit percentiles a column, then 8 bits a value by column
// As text: [, a row a line, ].
import { bytesOf, readFloats, readRange, requireRoom } from '../io/bytes.ts'
import type { ByteCursor } from '../io/cursor.ts'
import { floatList } from '../io/number-list.ts'
import { formatFloat32, splitFields, toNumber } from '../io/text.ts'
import type { Matrix, Span } from '../matrix.ts'
import {
  binaryMark,
  encodeSizedInt,
  endsLine,
  readSizedInt,
  readToken,
  requireCount,
  skipSpaces,
  takeBinaryMark,
  unexpected,
} from './basics.ts'

const closingBracket = 93
const valueBytes = { FM: 4, DM: 8, FV: 4, DV: 8, CM: 1, CM2: 2, CM3: 1 } as const
type BinaryForm = keyof typeof valueBytes

/** A matrix whose size is known. Binary values are read only when asked for. */
export interface StoredMatrix {
  readonly form: BinaryForm | 'text'
  readonly rows: number
  readonly cols: number
  /** Call while the file is open, with a span that lies inside the matrix. Floats may go into `into`. */
  readonly read: (rows?: Span, into?: Float32Array) => Matrix
}

function scanText(cursor: ByteCursor): StoredMatrix {
  skipSpaces(cursor)
  if (cursor.peek(1) !== '[') throw unexpected(cursor, 'a Kaldi matrix', cursor.peek(20))
  cursor.skip(1)
  const values = floatList()
  let [rows, cols] = [0, 0]
  for (let closed = false; !closed;) {
    const start = cursor.offset
    const row = cursor.until((byte) => endsLine(byte) || byte === closingBracket).toString('latin1')
    if (cursor.remaining === 0) throw unexpected(cursor, 'the ] that ends the matrix', '')
    closed = cursor.ascii(1) === ']'
    const fields = splitFields(row.trim())
    if (fields.length === 0) continue
    if (rows++ === 0) cols = fields.length
    if (fields.length !== cols) throw unexpected(cursor, `a row of ${cols} values`, row.trim(), start)
    requireRoom(cursor.source.file, 8 * rows * cols, 'this matrix')
    for (const field of fields) {
      const value = toNumber(field)
      if (value === undefined) throw unexpected(cursor, 'a number', field, start)
      values.push(value)
    }
  }
  const read = ({ first, last }: Span = { first: 0, last: rows - 1 }): Matrix => {
    return { rows: last - first + 1, cols, data: values.toArray().subarray(first * cols, (last + 1) * cols) }
  }
  return { form: 'text', rows, cols, read }
}

/** A level is piecewise linear between a column's percentiles, which stand at levels 0, 64, 192 and 255. */
function expandColumn(
  levels: Uint8Array,
  percentiles: Float32Array,
  target: Float32Array,
  step: number,
): void {
  const [p0, p25, p75, p100] = percentiles
  const [low, middle, high] = [(p25 - p0) / 64, (p75 - p25) / 128, (p100 - p75) / 63]
  for (let row = 0; row < levels.length; row++) {
    const level = levels[row]
    target[row * step] =
      level <= 64 ? p0 + low * level : level <= 192 ? p25 + middle * (level - 64) : p75 + high * (level - 192)
  }
}

function scanBinary(cursor: ByteCursor): StoredMatrix {
  const { source } = cursor
  const start = cursor.offset
  const token = /^[A-Z]/.test(cursor.peek(1)) ? readToken(cursor) : cursor.peek(1)
  if (!Object.hasOwn(valueBytes, token))
    throw unexpected(cursor, 'a Kaldi matrix (FM, DM or CM)', token, start)
  const form = token as BinaryForm
  const compressed = form.startsWith('CM')
  const [min, range] = compressed ? [cursor.float32(), cursor.float32()] : [0, 0]
  const readSize = (): number => requireCount(cursor, compressed ? cursor.int32() : readSizedInt(cursor))
  const storedRows = form.endsWith('V') ? 1 : readSize()
  const cols = readSize()
  const rows = cols === 0 ? 0 : storedRows
  // Kaldi pads an empty compressed matrix with four zero bytes.
  if (compressed && cols === 0 && cursor.peek(4) === '\0\0\0\0') cursor.skip(4)
  const dataOffset = cursor.offset
  const percentileBytes = form === 'CM' ? 8 * cols : 0
  const rowBytes = cols * valueBytes[form]
  cursor.skip(percentileBytes + rows * rowBytes)

  const scaled = (levels: Uint8Array | Uint16Array): Float32Array => {
    const step = range / (2 ** (8 * levels.BYTES_PER_ELEMENT) - 1)
    const values = new Float32Array(levels.length)
    for (let at = 0; at < values.length; at++) values[at] = min + step * levels[at]
    return values
  }
  const readColumns = (first: number, count: number): Float32Array => {
    const percentiles = scaled(new Uint16Array(readRange(source, dataOffset, percentileBytes).buffer))
    const levels = readRange(source, dataOffset + percentileBytes, rows * cols)
    const data = new Float32Array(count * cols)
    for (let col = 0; col < cols; col++) {
      const column = levels.subarray(col * rows + first, col * rows + first + count)
      expandColumn(column, percentiles.subarray(4 * col, 4 * col + 4), data.subarray(col), cols)
    }
    return data
  }
  const read = ({ first, last }: Span = { first: 0, last: rows - 1 }, into?: Float32Array): Matrix => {
    const count = last - first + 1
    requireRoom(source.file, 4 * count * cols, 'this matrix')
    if (form === 'CM') return { rows: count, cols, data: readColumns(first, count) }
    const offset = dataOffset + first * rowBytes
    if (valueBytes[form] === 4)
      return { rows: count, cols, data: readFloats(source, offset, count * cols, into) }
    const { buffer } = readRange(source, offset, count * rowBytes)
    const data = compressed
      ? scaled(form === 'CM2' ? new Uint16Array(buffer) : new Uint8Array(buffer))
      : new Float64Array(buffer)
    return { rows: count, cols, data }
  }
  return { form, rows, cols, read }
}

/** Moves past the matrix at the cursor. A vector is a matrix of one row. */
export function scanKaldiMatrix(cursor: ByteCursor): StoredMatrix {
  return takeBinaryMark(cursor) ? scanBinary(cursor) : scanText(cursor)
}

/** The object alone: in an archive, write the key and a space before it. */
export function encodeKaldiMatrix({ rows, cols, data }: Matrix): Buffer {
  const token = data instanceof Float64Array ? 'DM ' : 'FM '
  // Kaldi refuses a matrix that has columns and no rows.
  const sizes = [rows, rows === 0 ? 0 : cols].map(encodeSizedInt)
  return Buffer.concat([Buffer.from(binaryMark + token), ...sizes, bytesOf(data)])
}

export function formatKaldiMatrix({ rows, cols, data }: Matrix): string {
  const format = data instanceof Float64Array ? String : formatFloat32
  const lines = Array.from({ length: rows }, (_, row) =>
    Array.from(data.subarray(row * cols, (row + 1) * cols), (value) => format(value)).join(' '),
  )
  return ` [${lines.map((line) => `\n  ${line}`).join('')} ]\n`
}
