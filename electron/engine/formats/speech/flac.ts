// FLAC: "fLaC", metadata blocks of which STREAMINFO is the first, then frames. Frames carry their own position,
// so a range is found by bisection and needs no seek table.
import { InputError } from '../../schema/errors.ts'
import { type ByteSource, readRange, requireBytes } from '../io/bytes.ts'
import { type FlacFrame, FlacFrameDecoder, flacPadding, type FlacStream } from './flac-frame.ts'
import { type Recording, requirePlausible } from './recording.ts'

const streamInfoBytes = 34
/** Speech takes several bits a sample. A header that promises fewer than this is checked against the frames. */
const leastPlausibleBits = 1

/** Decodes frames at any place in a file, through a window on its bytes. */
class FrameFinder {
  private readonly source: ByteSource
  private readonly decoder: FlacFrameDecoder
  /** Twice the size of an uncompressed frame, which encoders fall back on. */
  readonly mostFrameBytes: number
  private window = new Uint8Array(0)
  private windowStart = 0

  constructor(source: ByteSource, stream: FlacStream) {
    this.source = source
    this.decoder = new FlacFrameDecoder(stream)
    this.mostFrameBytes = 1024 + Math.ceil((stream.maxBlockSize * stream.channels * (stream.bits + 1)) / 4)
  }

  at(offset: number): FlacFrame | null {
    const neededEnd = Math.min(this.source.size, offset + this.mostFrameBytes)
    if (offset < this.windowStart || neededEnd > this.windowStart + this.window.length - flacPadding) {
      const length = Math.min(this.source.size - offset, 4 * this.mostFrameBytes)
      this.window = new Uint8Array(length + flacPadding)
      this.windowStart = offset
      this.source.readInto(this.window.subarray(0, length), offset)
    }
    const frame = this.decoder.decode(this.window, offset - this.windowStart)
    return frame && frame.end + this.windowStart <= this.source.size
      ? { ...frame, end: frame.end + this.windowStart }
      : null
  }

  /** The first frame that begins within a frame's length of `offset`. */
  after(offset: number): (FlacFrame & { start: number }) | null {
    for (let start = offset; start < Math.min(this.source.size, offset + this.mostFrameBytes); start++) {
      const frame = this.at(start)
      if (frame) return { ...frame, start }
    }
    return null
  }

  /** The start of a frame at, or a little before, `sample`. */
  seek(firstFrame: number, sample: number): number {
    let low = firstFrame
    for (let high = this.source.size; sample > 0 && high - low > this.mostFrameBytes;) {
      const middle = Math.floor((low + high) / 2)
      const frame = this.after(middle)
      if (frame && frame.firstSample <= sample) low = frame.start
      else high = middle
    }
    return low
  }

  countSamples(firstFrame: number): number {
    let samples = 0
    for (let frame = this.at(this.seek(firstFrame, Infinity)); frame; frame = this.at(frame.end)) {
      samples = frame.firstSample + frame.sum.length
    }
    return samples
  }
}

function endOfMetadata(source: ByteSource, start: number): number {
  let offset = start
  for (let isLast = false; !isLast;) {
    const header = readRange(source, offset, 4)
    if (offset > start && (header[0] & 0x7f) === 0) throw damaged(source, offset)
    isLast = header[0] >= 0x80
    offset += 4 + header.readUIntBE(1, 3)
  }
  requireBytes(source, offset, 0)
  return offset
}

function damaged({ file }: ByteSource, offset: number): InputError {
  return new InputError('the FLAC data is truncated or damaged here. Copy or make the file again.', {
    file,
    offset,
  })
}

/** `start` is where "fLaC" stands. */
export function openFlac(source: ByteSource, start: number): Recording {
  const info = readRange(source, start + 8, streamInfoBytes)
  const sampleRate = info.readUIntBE(10, 3) >> 4
  const channels = ((info[12] >> 1) & 7) + 1
  const bits = ((info.readUInt16BE(12) >> 4) & 31) + 1
  const promised = info.readUIntBE(13, 5) % 2 ** 36
  requirePlausible(source.file, sampleRate, channels)
  const firstFrame = endOfMetadata(source, start + 4)
  const frames = new FrameFinder(source, { channels, bits, maxBlockSize: info.readUInt16BE(2) })

  // A stream that was written to a pipe promises 0.
  const isTrusted = promised > 0 && promised * leastPlausibleBits <= 8 * source.size
  const held = isTrusted ? promised : frames.countSamples(firstFrame)
  if (held < promised) throw damaged(source, source.size)

  const scale = 2 ** (16 - bits) / channels
  const readInto = (target: Float32Array, first: number): void => {
    for (let offset = frames.seek(firstFrame, first), done = 0; done < target.length;) {
      const frame = frames.at(offset)
      if (!frame || frame.firstSample > first + done) throw damaged(source, offset)
      const { sum, firstSample } = frame
      const end = Math.min(sum.length, first + target.length - firstSample)
      for (let index = first + done - firstSample; index < end; index++) target[done++] = sum[index] * scale
      offset = frame.end
    }
  }
  return { format: 'flac', sampleRate, channels, samples: promised || held, readInto }
}
