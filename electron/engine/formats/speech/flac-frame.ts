// One FLAC frame (RFC 9639): a header with its CRC-8, a subframe for each channel, and a CRC-16.

/** What STREAMINFO says of every frame. */
export interface FlacStream {
  readonly channels: number
  readonly bits: number
  readonly maxBlockSize: number
}

export interface FlacFrame {
  readonly firstSample: number
  /** A plane a channel. The next call of `decode` overwrites them. */
  readonly planes: readonly Float64Array[]
  /** The byte after the frame. */
  readonly end: number
}

/** A word is read at a time, so this many bytes must follow the last frame in a buffer. */
export const flacPadding = 4

const leftSide = 8
const sideRight = 9
const midSide = 10
const bitsOfCode = [0, 8, 12, -1, 16, 20, 24, 32]
const fixedPredictors = [[], [1], [2, -1], [3, -3, 1], [4, -6, 4, -1]].map((taps) => Float64Array.from(taps))

function crcOf(width: number, polynomial: number): (bytes: Uint8Array, start: number, end: number) => number {
  const mask = (1 << width) - 1
  const table = Uint16Array.from({ length: 256 }, (_, byte) => {
    let crc = byte << (width - 8)
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ ((crc >> (width - 1)) & 1 ? polynomial : 0)
    return crc & mask
  })
  return (bytes, start, end) => {
    let crc = 0
    for (let at = start; at < end; at++) crc = ((crc << 8) ^ table[(crc >> (width - 8)) ^ bytes[at]]) & mask
    return crc
  }
}
const crc8 = crcOf(8, 0x07)
const crc16 = crcOf(16, 0x8005)

/** Reading past the end throws RangeError too, so one handler serves for all damage. */
function check(holds: boolean): void {
  if (!holds) throw new RangeError('Not a FLAC frame')
}

class BitReader {
  private readonly view: DataView
  private position: number

  constructor(bytes: Uint8Array, start: number) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset + start, bytes.length - start)
    this.position = 0
  }

  /** Moves on to a byte boundary, and returns the bytes read. */
  align(): number {
    this.position = (this.position + 7) & ~7
    return this.position >>> 3
  }

  /** The next bits, of which at least 25 are real. */
  private peek(): number {
    return this.view.getInt32(this.position >>> 3) << (this.position & 7)
  }

  unsigned(bits: number): number {
    if (bits > 24) return this.unsigned(bits - 16) * 65536 + this.unsigned(16)
    const value = bits === 0 ? 0 : this.peek() >>> (32 - bits)
    this.position += bits
    return value
  }

  signed(bits: number): number {
    const value = this.unsigned(bits)
    return bits > 0 && value >= 2 ** (bits - 1) ? value - 2 ** bits : value
  }

  unary(): number {
    const start = this.position
    while (this.peek() >>> 8 === 0) this.position += 24
    this.position += Math.clz32(this.peek()) + 1
    return this.position - start - 1
  }

  rice(parameter: number, into: Float64Array, start: number, end: number): void {
    for (let index = start; index < end; index++) {
      const word = this.peek()
      const zeros = Math.clz32(word)
      const length = zeros + 1 + parameter
      let folded: number
      if (length <= 25) {
        folded = ((zeros - 1) << parameter) + (word >>> (32 - length))
        this.position += length
      } else {
        folded = ((this.unary() << parameter) + this.unsigned(parameter)) | 0
      }
      into[index] = (folded >>> 1) ^ -(folded & 1)
    }
  }
}

/** A frame or sample number, coded like UTF-8. */
function readCodedNumber(reader: BitReader): number {
  const first = reader.unsigned(8)
  const length = Math.clz32(~(first << 24))
  let value = first & (0x7f >> length)
  for (let byte = 1; byte < length; byte++) value = value * 64 + (reader.unsigned(8) & 0x3f)
  return value
}

function readBlockSize(reader: BitReader, code: number): number {
  check(code > 0)
  if (code === 6 || code === 7) return reader.unsigned(8 * (code - 5)) + 1
  if (code === 1) return 192
  return code < 6 ? 144 << code : 1 << code
}

function readResidual(reader: BitReader, order: number, samples: Float64Array): void {
  const method = reader.unsigned(2)
  const partitionSize = samples.length / (1 << reader.unsigned(4))
  check(method < 2 && Number.isInteger(partitionSize) && partitionSize >= order)
  const escape = method === 0 ? 15 : 31
  for (let start = order, end = partitionSize; end <= samples.length; start = end, end += partitionSize) {
    const parameter = reader.unsigned(4 + method)
    if (parameter < escape) {
      reader.rice(parameter, samples, start, end)
    } else {
      const bits = reader.unsigned(5)
      for (let index = start; index < end; index++) samples[index] = reader.signed(bits)
    }
  }
}

/** Sums stay below 2^53, so doubles are exact. */
function addPrediction(taps: Float64Array, shift: number, samples: Float64Array): void {
  const scale = 1 / (1 << shift)
  for (let index = taps.length; index < samples.length; index++) {
    let sum = 0
    for (let tap = taps.length - 1; tap >= 0; tap--) sum += taps[tap] * samples[index - 1 - tap]
    samples[index] += Math.floor(sum * scale)
  }
}

function readPredicted(reader: BitReader, type: number, bits: number, samples: Float64Array): void {
  const isFixed = type < 32
  const order = isFixed ? type - 8 : type - 31
  check(order >= 0 && order <= samples.length && (!isFixed || order < fixedPredictors.length))
  for (let index = 0; index < order; index++) samples[index] = reader.signed(bits)
  const precision = isFixed ? 0 : reader.unsigned(4) + 1
  const shift = isFixed ? 0 : reader.signed(5)
  check(precision < 16 && shift >= 0)
  const taps = isFixed ? fixedPredictors[order] : new Float64Array(order).map(() => reader.signed(precision))
  readResidual(reader, order, samples)
  addPrediction(taps, shift, samples)
}

function readSubframe(reader: BitReader, fullBits: number, samples: Float64Array): void {
  const type = reader.unsigned(7)
  const wasted = reader.unsigned(1) ? reader.unary() + 1 : 0
  const bits = fullBits - wasted
  check(type < 64 && bits > 0)
  if (type === 0) samples.fill(reader.signed(bits))
  else if (type === 1)
    for (let index = 0; index < samples.length; index++) samples[index] = reader.signed(bits)
  else readPredicted(reader, type, bits, samples)
  if (wasted > 0)
    for (let index = 0, factor = 2 ** wasted; index < samples.length; index++) samples[index] *= factor
}

/** Turns two subframes into left and right. Side is left minus right. */
function undoStereoCoding(assignment: number, [first, second]: readonly Float64Array[]): void {
  for (let index = 0; index < first.length; index++) {
    const side = assignment === sideRight ? first[index] : second[index]
    if (assignment === sideRight) first[index] += second[index]
    else if (assignment === midSide) first[index] += (side + (side & 1)) / 2
    second[index] = first[index] - side
  }
}

export class FlacFrameDecoder {
  private readonly stream: FlacStream
  private readonly planes: Float64Array[]

  constructor(stream: FlacStream) {
    this.stream = stream
    this.planes = Array.from({ length: stream.channels }, () => new Float64Array(stream.maxBlockSize))
  }

  /** Null unless a whole frame of this stream, with the right checksums, begins at `start`. */
  decode(bytes: Uint8Array, start: number): FlacFrame | null {
    if (bytes[start] !== 0xff || (bytes[start + 1] & 0xfe) !== 0xf8) return null
    try {
      return this.read(bytes, start)
    } catch (error) {
      if (error instanceof RangeError) return null
      throw error
    }
  }

  private read(bytes: Uint8Array, start: number): FlacFrame {
    const { channels, bits, maxBlockSize } = this.stream
    const reader = new BitReader(bytes, start)
    const countsSamples = (reader.unsigned(16) & 1) === 1
    const [sizeCode, rateCode, assignment, bitsCode] = [4, 4, 4, 3, 1].map((width) => reader.unsigned(width))
    const number = readCodedNumber(reader)
    const blockSize = readBlockSize(reader, sizeCode)
    if (rateCode >= 12) reader.unsigned(rateCode === 12 ? 8 : 16)
    check(crc8(bytes, start, start + reader.align()) === reader.unsigned(8))
    check(assignment <= midSide && channels === (assignment < leftSide ? assignment + 1 : 2))
    check(blockSize <= maxBlockSize && (bitsCode === 0 || bitsOfCode[bitsCode] === bits))

    const planes = this.planes.map((plane) => plane.subarray(0, blockSize))
    const isCoded = assignment >= leftSide
    const side = assignment === sideRight ? 0 : 1
    planes.forEach((plane, channel) =>
      readSubframe(reader, isCoded && channel === side ? bits + 1 : bits, plane),
    )
    if (isCoded) undoStereoCoding(assignment, planes)
    check(crc16(bytes, start, start + reader.align()) === reader.unsigned(16))
    return {
      firstSample: countsSamples ? number : number * maxBlockSize,
      planes,
      end: start + reader.align(),
    }
  }
}
