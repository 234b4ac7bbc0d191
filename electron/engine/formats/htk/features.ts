// HTK parameter files: int32 frames, int32 period, uint16 bytes a frame, uint16 kind, then the frames.
import { LRUCache } from 'lru-cache'
import { InputError } from '../../schema/errors.ts'
import {
  type ByteSource,
  bytesOf,
  fileIdentity,
  readFloats,
  readRange,
  requireBytes,
  requireRoom,
  withSource,
} from '../io/bytes.ts'
import { writeFileAtomically } from '../io/write.ts'
import type { FloatMatrix, Matrix, Span } from '../matrix.ts'
import { standardPeriod } from './time-unit.ts'

const headerBytes = 12
const baseKinds =
  'WAVEFORM LPC LPREFC LPCEPSTRA LPDELCEP IREFC MFCC FBANK MELSPEC USER DISCRETE PLP USER'.split(' ')
const kindCodes = { waveform: 0, reflection: 5, user: 9, discrete: 10, userWithId: 12 }
const qualifiers = { _E: 0x40, _D: 0x100, _N: 0x80, _A: 0x200, _T: 0x8000, _Z: 0x800, _0: 0x2000 }
const storageBits = { compressed: 0x400, checksum: 0x1000, vectorQuantised: 0x4000 }
/** The scales and offsets of a compressed file count as this many frames in its header. */
const compressionFrames = 4
const int16Range = 32767
const checksumBlockBytes = 1 << 20

export interface HtkHeader {
  readonly frames: number
  readonly dim: number
  /** In units of 100 ns: 100000 is 10 ms. */
  readonly period: number
  /** Such as `MFCC_D_A_0`; leaves out `_C` and `_K`. */
  readonly kind: string
  readonly kindCode: number
  readonly byteOrder: 'big' | 'little'
  readonly compressed: boolean
  readonly checksum: boolean
  readonly valueBytes: 2 | 4
  /** Where frame 0 begins. */
  readonly dataOffset: number
}

function decodeHeader(bytes: Buffer, byteOrder: 'big' | 'little'): HtkHeader | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset)
  const little = byteOrder === 'little'
  const kindCode = view.getUint16(10, little)
  const base = kindCode & 0x3f
  const compressed = (kindCode & storageBits.compressed) !== 0
  const whole = base === kindCodes.waveform || base === kindCodes.reflection || base === kindCodes.discrete
  const valueBytes = compressed || whole ? 2 : 4
  const frames = view.getInt32(0, little) - (compressed ? compressionFrames : 0)
  const period = view.getInt32(4, little)
  const dim = view.getUint16(8, little) / valueBytes
  if (base >= baseKinds.length || frames < 0 || period < 0 || dim < 1 || !Number.isInteger(dim))
    return undefined
  const marks = Object.entries(qualifiers).filter(([, bit]) => kindCode & bit)
  return {
    frames,
    dim,
    period,
    kind: [baseKinds[base], ...marks.map(([mark]) => mark)].join(''),
    kindCode,
    byteOrder,
    compressed,
    checksum: (kindCode & storageBits.checksum) !== 0,
    valueBytes,
    dataOffset: headerBytes + (base === kindCodes.userWithId ? 16 : 0) + (compressed ? 8 * dim : 0),
  }
}

const dataEnd = (header: HtkHeader): number =>
  header.dataOffset + header.frames * header.dim * header.valueBytes

/** The header in whichever byte order fits the file's size, or else has the smaller period. The file may be short. */
export function guessHtkHeader(source: ByteSource): HtkHeader | undefined {
  if (source.size < headerBytes) return undefined
  const bytes = readRange(source, 0, headerBytes)
  const readings = [decodeHeader(bytes, 'big'), decodeHeader(bytes, 'little')]
    .filter((header) => header !== undefined)
    .sort((a, b) => a.period - b.period)
  return readings.find((header) => fillsFile(header, source)) ?? readings[0]
}

export function fillsFile(header: HtkHeader, source: ByteSource): boolean {
  return source.size === dataEnd(header) + (header.checksum ? 2 : 0)
}

export function htkHeaderOf(source: ByteSource): HtkHeader {
  const { file } = source
  requireBytes(source, 0, headerBytes)
  const header = guessHtkHeader(source)
  if (!header) {
    throw new InputError('this is not an HTK feature header in either byte order. Check the path.', {
      file,
      offset: 0,
    })
  }
  if (header.kindCode & storageBits.vectorQuantised) {
    throw new InputError('features with VQ indices (_V) are not supported. Make them without _V.', { file })
  }
  if (dataEnd(header) > source.size) {
    throw new InputError(
      `the header promises ${header.frames} frames of ${header.dim} values (${dataEnd(header)} bytes), ` +
        `but the file is truncated at ${source.size} bytes. Copy or make it again.`,
      { file, offset: source.size },
    )
  }
  return header
}

/** Over 16-bit words in the file's byte order. */
function checksumOf(bytes: Buffer, byteOrder: 'big' | 'little', sum = 0): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset)
  const modulus = 36897
  for (let at = 0; at < bytes.length; at += 2) {
    sum = (sum * (65536 % modulus) + view.getUint16(at, byteOrder === 'little')) % modulus
  }
  return sum
}

/** Whether a `_K` file's checksum is right. */
export function htkChecksumHolds(source: ByteSource, header: HtkHeader): boolean {
  const end = dataEnd(header)
  const stored = readRange(source, end, 2)
  let sum = 0
  for (let offset = headerBytes; offset < end; offset += checksumBlockBytes)
    sum = checksumOf(
      readRange(source, offset, Math.min(checksumBlockBytes, end - offset)),
      header.byteOrder,
      sum,
    )
  return sum === (header.byteOrder === 'big' ? stored.readUInt16BE() : stored.readUInt16LE())
}

/** A checksum covers a whole archive, so it is checked at the first read only. */
const verdicts = new LRUCache<string, boolean>({ max: 10_000 })

/** Whether the features may be used. Some tools copy the flag `_K` and leave the checksum out. */
export function isIntactHtk(source: ByteSource, header: HtkHeader): boolean {
  if (!header.checksum || source.size < dataEnd(header) + 2) return true
  const identity = fileIdentity(source.file)
  const holds = verdicts.get(identity) ?? htkChecksumHolds(source, header)
  verdicts.set(identity, holds)
  return holds
}

function inHostOrder(values: Float32Array, { byteOrder }: HtkHeader): Float32Array {
  if (byteOrder === 'big') bytesOf(values).swap32()
  return values
}

/** Reads only the frames asked for. Uncompressed ones go straight into `into`, if it has their size. */
export function htkFramesOf(
  source: ByteSource,
  header: HtkHeader,
  span?: Span,
  into?: Float32Array,
): FloatMatrix {
  const { dim, valueBytes, dataOffset } = header
  const { first, last } = span ?? { first: 0, last: header.frames - 1 }
  if (span && !(first >= 0 && first <= last && last < header.frames)) {
    throw new InputError(
      `frames [${first},${last}] were asked for, but the file has ${header.frames}. ` +
        'Frames count from 0 and the last is included; correct the range.',
      { file: source.file },
    )
  }
  if (!isIntactHtk(source, header)) {
    throw new InputError('its checksum is wrong, so the features are damaged. Copy or make the file again.', {
      file: source.file,
    })
  }
  const rows = last - first + 1
  const offset = dataOffset + first * dim * valueBytes
  if (valueBytes === 4)
    return { rows, cols: dim, data: inHostOrder(readFloats(source, offset, rows * dim, into), header) }

  requireRoom(source.file, 4 * rows * dim, 'this matrix')
  const bytes = readRange(source, offset, 2 * rows * dim)
  if (header.byteOrder === 'big') bytes.swap16()
  const data = new Float32Array(new Int16Array(bytes.buffer, 0, rows * dim))
  if (header.compressed) {
    const scalesThenOffsets = inHostOrder(readFloats(source, dataOffset - 8 * dim, 2 * dim), header)
    for (let row = 0, at = 0; row < rows; row++) {
      for (let col = 0; col < dim; col++, at++) {
        data[at] = Math.fround(data[at] + scalesThenOffsets[dim + col]) / scalesThenOffsets[col]
      }
    }
  } else if ((header.kindCode & 0x3f) === kindCodes.reflection) {
    for (let at = 0; at < data.length; at++) data[at] /= int16Range
  }
  return { rows, cols: dim, data }
}

export function readHtkHeader(file: string): HtkHeader {
  return withSource(file, htkHeaderOf)
}

export function readHtkFeatures(file: string, span?: Span): FloatMatrix {
  return withSource(file, (source) => htkFramesOf(source, htkHeaderOf(source), span))
}

export interface HtkWriteOptions {
  /** Default 100000, which is 10 ms. */
  readonly period?: number
  /** Default USER. Its `_C` and `_K` bits are ignored in favour of the two options below. */
  readonly kindCode?: number
  readonly compressed?: boolean
  readonly checksum?: boolean
  /** Default big. */
  readonly byteOrder?: 'big' | 'little'
}

/** For an archive: follow it with `encodeHtkFrames` of each utterance. */
export function encodeHtkHeader(frames: number, dim: number, options: HtkWriteOptions = {}): Buffer {
  const { period = standardPeriod, kindCode = kindCodes.user, compressed, checksum } = options
  const frameBytes = dim * (compressed ? 2 : 4)
  if (dim < 1 || frameBytes > 0xffff) {
    throw new InputError(
      `An HTK file holds 1 to 16383 values a frame, not ${dim}. Write Kaldi or npy instead.`,
    )
  }
  const little = options.byteOrder === 'little'
  const storage = (compressed ? storageBits.compressed : 0) | (checksum ? storageBits.checksum : 0)
  const view = new DataView(new ArrayBuffer(headerBytes))
  view.setInt32(0, frames + (compressed ? compressionFrames : 0), little)
  view.setInt32(4, period, little)
  view.setUint16(8, frameBytes, little)
  view.setUint16(10, (kindCode & ~(storageBits.compressed | storageBits.checksum)) | storage, little)
  return bytesOf(view)
}

export function encodeHtkFrames(values: ArrayLike<number>, byteOrder: 'big' | 'little' = 'big'): Buffer {
  const bytes = bytesOf(new Float32Array(values))
  return byteOrder === 'big' ? bytes.swap32() : bytes
}

function compress({ rows, cols, data }: Matrix, byteOrder: 'big' | 'little'): Buffer {
  const scalesThenOffsets = new Float32Array(2 * cols)
  const levels = new Int16Array(rows * cols)
  for (let col = 0; col < cols; col++) {
    let min = rows > 0 ? Infinity : 0
    let max = -min
    for (let at = col; at < levels.length; at += cols) {
      min = Math.min(min, data[at])
      max = Math.max(max, data[at])
    }
    if (!Number.isFinite(max - min))
      throw new InputError('NaN and infinity cannot be compressed. Write plain HTK.')
    const varies = Number.isFinite(Math.fround((2 * int16Range) / (max - min)))
    scalesThenOffsets[col] = varies ? (2 * int16Range) / (max - min) : 1
    scalesThenOffsets[cols + col] = varies ? ((max + min) * int16Range) / (max - min) : max
    for (let at = col; at < levels.length; at += cols) {
      const level = Math.round(scalesThenOffsets[col] * data[at] - scalesThenOffsets[cols + col])
      levels[at] = Math.max(-int16Range, Math.min(int16Range, level))
    }
  }
  const levelBytes = byteOrder === 'big' ? bytesOf(levels).swap16() : bytesOf(levels)
  return Buffer.concat([encodeHtkFrames(scalesThenOffsets, byteOrder), levelBytes])
}

export function encodeHtkFeatures(matrix: Matrix, options: HtkWriteOptions = {}): Buffer {
  const { byteOrder = 'big' } = options
  const header = encodeHtkHeader(matrix.rows, matrix.cols, options)
  const body = options.compressed ? compress(matrix, byteOrder) : encodeHtkFrames(matrix.data, byteOrder)
  if (!options.checksum) return Buffer.concat([header, body])
  const checksum = bytesOf(Uint16Array.of(checksumOf(body, byteOrder)))
  return Buffer.concat([header, body, byteOrder === 'big' ? checksum.swap16() : checksum])
}

export function writeHtkFeatures(file: string, matrix: Matrix, options?: HtkWriteOptions): void {
  writeFileAtomically(file, encodeHtkFeatures(matrix, options))
}
