// FLAC: "fLaC", metadata blocks of which STREAMINFO is the first, then frames. Frames carry their own position,
// so a range is found by bisection and needs no seek table. ffmpeg cuts and joins streams without renumbering
// their frames or mending STREAMINFO; those are measured frame by frame.
import { type ByteSource, readRange, requireBytes } from '../io/bytes.ts'
import { type FlacFrame, FlacFrameDecoder, flacPadding, type FlacStream } from './flac-frame.ts'
import { damaged, keepingLast, mixInto, type Recording, requirePlausible } from './recording.ts'

const streamInfoBytes = 34
const commentBlock = 4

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

  /** The number of the sample after the last whole frame, and the byte after that frame. */
  ending(firstFrame: number): { sample: number; offset: number } {
    const ending = { sample: 0, offset: firstFrame }
    for (let frame = this.at(this.seek(firstFrame, Infinity)); frame; frame = this.at(frame.end)) {
      ending.sample = frame.firstSample + frame.planes[0].length
      ending.offset = frame.end
    }
    return ending
  }
}

/** `start` is where "fLaC" stands. */
function readMetadata(
  source: ByteSource,
  start: number,
): { stream: FlacStream; sampleRate: number; promised: number; firstFrame: number; isByFfmpeg: boolean } {
  const info = readRange(source, start + 8, streamInfoBytes)
  const sampleRate = info.readUIntBE(10, 3) >> 4
  const channels = ((info[12] >> 1) & 7) + 1
  const bits = ((info.readUInt16BE(12) >> 4) & 31) + 1
  requirePlausible(source.file, sampleRate, channels)
  let offset = start + 4
  let isByFfmpeg = false
  for (let isLast = false; !isLast;) {
    const header = readRange(source, offset, 4)
    const type = header[0] & 0x7f
    if (offset > start + 4 && type === 0) throw damaged(source, 'FLAC', offset)
    if (type === commentBlock) isByFfmpeg = /^(Lavf|ffmp)/.test(readRange(source, offset + 8, 4).toString())
    isLast = header[0] >= 0x80
    offset += 4 + header.readUIntBE(1, 3)
  }
  requireBytes(source, offset, 0)
  const stream = { channels, bits, maxBlockSize: info.readUInt16BE(2) }
  return { stream, sampleRate, promised: info.readUIntBE(13, 5) % 2 ** 36, firstFrame: offset, isByFfmpeg }
}

/** Each frame's byte offset and true first sample, and last of all the file's end. */
const walkFrames = keepingLast((source, start) => {
  const { stream, firstFrame } = readMetadata(source, start)
  const frames = new FrameFinder(source, stream)
  const places = [{ offset: firstFrame, position: 0 }]
  for (let [{ offset, position }] = places; offset < source.size;) {
    const frame = frames.at(offset)
    if (!frame) throw damaged(source, 'FLAC', offset)
    places.push({ offset: (offset = frame.end), position: (position += frame.planes[0].length) })
  }
  return places
})

/** `start` is where "fLaC" stands. */
export function openFlac(source: ByteSource, start: number): Recording {
  const { stream, sampleRate, promised, firstFrame, isByFfmpeg } = readMetadata(source, start)
  const frames = new FrameFinder(source, stream)
  const ending = frames.ending(firstFrame)
  const isWhole = ending.sample === promised && (frames.at(firstFrame)?.firstSample ?? 0) === 0
  // A stream that was written to a pipe promises 0.
  const isPiped = promised === 0 && ending.offset === source.size
  if (!isWhole && !isPiped && !isByFfmpeg) throw damaged(source, 'FLAC', ending.offset)
  const places = isWhole ? undefined : walkFrames(source, start)
  const samples = places?.at(-1)?.position ?? promised

  const readInto: Recording['readInto'] = (target, first, channel) => {
    const place = places?.findLast(({ position }) => position <= first)
    let offset = place?.offset ?? frames.seek(firstFrame, first)
    let position = place?.position ?? Math.min(first, frames.at(offset)?.firstSample ?? 0)
    while (position < first + target.length) {
      const frame = frames.at(offset)
      if (!frame || (isWhole && frame.firstSample !== position)) throw damaged(source, 'FLAC', offset)
      mixInto(target, first, { planes: frame.planes, position }, 2 ** (16 - stream.bits), channel)
      position += frame.planes[0].length
      offset = frame.end
    }
    // Joined streams of one length pass for the first alone until its end is reached.
    if (position === samples && isWhole && offset < ending.offset) throw damaged(source, 'FLAC', offset)
  }
  return { format: 'flac', sampleRate, channels: stream.channels, samples, readInto }
}
