// NumPy's .npy: \x93NUMPY, a version, the length of a Python dict with descr, fortran_order and shape, then the values.
import { InputError } from '../schema/errors.ts'
import { type ByteSource, bytesOf, readRange, requireBytes, requireRoom, withSource } from './io/bytes.ts'
import { ByteCursor } from './io/cursor.ts'
import { quoted } from './io/text.ts'
import { writeFileAtomically } from './io/write.ts'
import type { Matrix } from './matrix.ts'

export const npyMagic = '\x93NUMPY'

export type NpyValues = Float32Array | Float64Array | Int32Array

/** In C order. float16 is widened to float32, narrow integers to int32, and wider ones to float64. */
export interface NpyArray {
  readonly shape: readonly number[]
  readonly data: NpyValues
}

export interface NpyHeader {
  readonly shape: readonly number[]
  /** NumPy's letter and byte count, such as `f4`. */
  readonly type: string
  readonly bigEndian: boolean
  readonly fortranOrder: boolean
  readonly dataOffset: number
}

function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 0x1f
  const fraction = bits & 0x3ff
  const special = fraction === 0 ? Infinity : NaN
  const size =
    exponent === 0x1f ? special : exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24
  return bits & 0x8000 ? -size : size
}

const decoders = new Map<string, (buffer: ArrayBufferLike) => NpyValues>([
  ['f2', (buffer) => new Float32Array(new Uint16Array(buffer)).map(fromHalf)],
  ['f4', (buffer) => new Float32Array(buffer)],
  ['f8', (buffer) => new Float64Array(buffer)],
  ['i1', (buffer) => new Int32Array(new Int8Array(buffer))],
  ['u1', (buffer) => new Int32Array(new Uint8Array(buffer))],
  ['i2', (buffer) => new Int32Array(new Int16Array(buffer))],
  ['u2', (buffer) => new Int32Array(new Uint16Array(buffer))],
  ['i4', (buffer) => new Int32Array(buffer)],
  ['u4', (buffer) => new Float64Array(new Uint32Array(buffer))],
  ['i8', (buffer) => Float64Array.from(new BigInt64Array(buffer), Number)],
])

const countOf = (shape: readonly number[]): number => shape.reduce((count, size) => count * size, 1)

export function npyHeaderOf(source: ByteSource): NpyHeader {
  const cursor = new ByteCursor(source)
  if (cursor.ascii(6) !== npyMagic) throw cursor.error('this is not an npy file. Save it with numpy.save.', 0)
  const version = cursor.uint8()
  cursor.skip(1)
  const length = version === 1 ? cursor.uint8() + 256 * cursor.uint8() : cursor.int32()
  const damaged = (): Error => cursor.error('the npy header is damaged. Save the array again.', 8)
  if (length < 0 || length > 0xffff) throw damaged()
  const text = cursor.ascii(length)
  const descr = /['"]descr['"]:\s*['"]?([<>|=]?)([^'"]*)/.exec(text)
  const order = /['"]fortran_order['"]:\s*(True|False)/.exec(text)
  const sizes = /['"]shape['"]:\s*\(([\d\s,L]*)\)/.exec(text)
  if (!descr || !order || !sizes) throw damaged()
  if (!decoders.has(descr[2])) {
    throw cursor.error(`arrays of type ${quoted(descr[2])} are not supported. Save a plain float32 array.`, 8)
  }
  const shape = (sizes[1].match(/\d+/g) ?? []).map(Number)
  if (shape.length > 64 || shape.some((size) => size >= 2 ** 31)) throw damaged()
  requireBytes(source, cursor.offset, countOf(shape) * Number(descr[2][1]))
  return {
    shape,
    type: descr[2],
    bigEndian: descr[1] === '>',
    fortranOrder: order[1] === 'True',
    dataOffset: cursor.offset,
  }
}

function fromFortranOrder(data: NpyValues, shape: readonly number[]): NpyValues {
  const ordered = data.slice()
  const strides = shape.map((_, axis) => countOf(shape.slice(axis + 1)))
  data.forEach((value, stored) => {
    let index = 0
    for (let axis = 0, rest = stored; axis < shape.length; rest = Math.floor(rest / shape[axis++])) {
      index += (rest % shape[axis]) * strides[axis]
    }
    ordered[index] = value
  })
  return ordered
}

function npyArrayOf(source: ByteSource): NpyArray {
  const { shape, type, bigEndian, fortranOrder, dataOffset } = npyHeaderOf(source)
  const valueBytes = Number(type[1])
  requireRoom(source.file, countOf(shape) * Math.max(4, valueBytes), 'this array')
  const bytes = readRange(source, dataOffset, countOf(shape) * valueBytes)
  if (bigEndian && valueBytes > 1)
    bytes[valueBytes === 2 ? 'swap16' : valueBytes === 4 ? 'swap32' : 'swap64']()
  const data = decoders.get(type)!(bytes.buffer)
  return { shape, data: fortranOrder ? fromFortranOrder(data, shape) : data }
}

/** Leading axes of size 1 are dropped, and a vector is one row. */
export function matrixShapeOf(shape: readonly number[], file: string): { rows: number; cols: number } {
  if (shape.slice(0, -2).some((size) => size !== 1)) {
    throw new InputError(
      `the array's shape is (${shape.join(', ')}). Save one utterance as frames x values.`,
      { file },
    )
  }
  return { rows: shape.at(-2) ?? 1, cols: shape.at(-1) ?? 1 }
}

export function npyMatrixOf(source: ByteSource): Matrix {
  const { shape, data } = npyArrayOf(source)
  return {
    ...matrixShapeOf(shape, source.file),
    data: data instanceof Int32Array ? new Float64Array(data) : data,
  }
}

export function readNpy(file: string): NpyArray {
  return withSource(file, npyArrayOf, false)
}

export function readNpyMatrix(file: string): Matrix {
  return withSource(file, npyMatrixOf, false)
}

/** Follow it with the values, little-endian, in C order. */
export function encodeNpyHeader(shape: readonly number[], type: 'f4' | 'f8' | 'i4'): Buffer {
  const sizes = shape.length === 1 ? `${shape[0]},` : shape.join(', ')
  const dict = `{'descr': '<${type}', 'fortran_order': False, 'shape': (${sizes}), }`
  const prefixBytes = 10
  const length = Math.ceil((prefixBytes + dict.length + 1) / 64) * 64 - prefixBytes
  const prefix = npyMagic + String.fromCharCode(1, 0, length & 0xff, length >> 8)
  return Buffer.from(`${prefix}${dict.padEnd(length - 1)}\n`, 'latin1')
}

export function writeNpy(file: string, { shape, data }: NpyArray): void {
  if (countOf(shape) !== data.length)
    throw new RangeError(`${data.length} values do not fill (${shape.join(', ')}).`)
  const type = data instanceof Int32Array ? 'i4' : data instanceof Float64Array ? 'f8' : 'f4'
  writeFileAtomically(file, [encodeNpyHeader(shape, type), bytesOf(data)])
}

export function writeNpyMatrix(file: string, { rows, cols, data }: Matrix): void {
  writeNpy(file, { shape: [rows, cols], data })
}
