// MPEG audio, layers II and III: frames of a fixed number of samples, each with a header that gives its size. Tags
// may stand between them. The first frame may hold, in place of sound, a count of frames and the encoder's padding.
import { InputError } from '../../../schema/errors.ts'
import { type ByteSource, readRange } from '../../io/bytes.ts'
import { ByteCursor } from '../../io/cursor.ts'
import { damaged, keepingLast, mixInto, type Recording } from '../recording.ts'
import { freshDecoder } from './decoder.ts'

const kilobits = {
  mpeg1Layer2: [0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384],
  mpeg1Layer3: [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320],
  mpeg2: [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160],
}
/** The samples by which every layer III decoder lags. */
const decoderDelay = 529
/** A frame may keep this much of its data in earlier frames, and each of those spends up to 38 bytes on itself. */
const reservoirBytes = 511
const overheadBytes = 38
/** So many frames in a row are no accident. */
const convincingFrames = 4
const searchedBytes = 4096
const framesPerCall = 256

interface Frame {
  readonly offset: number
  readonly bytes: number
  readonly samples: number
  readonly sampleRate: number
  readonly channels: number
}

function frameAt(cursor: ByteCursor, offset: number): Frame | undefined {
  cursor.offset = offset
  if (cursor.remaining < 4 || cursor.uint8() !== 0xff) return undefined
  const [kind, rates, mode] = [cursor.uint8(), cursor.uint8(), cursor.uint8()]
  const version = (kind >> 3) & 3
  const layer = 4 - ((kind >> 1) & 3)
  if (kind < 0xe0 || version === 1 || (layer !== 2 && layer !== 3)) return undefined
  const isMpeg1 = version === 3
  const sampleRate = [44_100, 48_000, 32_000][(rates >> 2) & 3] / (isMpeg1 ? 1 : version === 2 ? 2 : 4)
  const bitRate = 1000 * kilobits[isMpeg1 ? (`mpeg1Layer${layer}` as const) : 'mpeg2'][rates >> 4]
  if (!(sampleRate > 0 && bitRate > 0)) return undefined
  const samples = layer === 3 && !isMpeg1 ? 576 : 1152
  const bytes = Math.floor((samples * bitRate) / (8 * sampleRate)) + ((rates >> 1) & 1)
  return { offset, bytes, samples, sampleRate, channels: mode >> 6 === 3 ? 1 : 2 }
}

/** The first frame in [start, end) that is followed by others like it, or by the file's end. */
function findFrame(cursor: ByteCursor, start: number, end: number): Frame | undefined {
  for (let offset = start; offset < end; offset++) {
    const first = frameAt(cursor, offset)
    for (let frame = first, count = 1; frame && frame.sampleRate === first?.sampleRate; count++) {
      const next = frame.offset + frame.bytes
      if (count === convincingFrames || (count > 1 && next === cursor.source.size)) return first
      frame = frameAt(cursor, next)
    }
  }
  return undefined
}

/** The offset of the first frame, if one lies close after `start`. A recorded broadcast begins inside a frame. */
export function findMp3Start(source: ByteSource, start: number): number | undefined {
  return findFrame(new ByteCursor(source), start, Math.min(source.size, start + searchedBytes))?.offset
}

/** What a Xing, Info or VBRI frame says. `delay` and `padding` are the samples that the encoder added at each end. */
function readSummary(frame: Buffer): { frames: number; delay: number; padding: number } | undefined {
  const tag = /^.{13,38}?(Xing|Info|VBRI)/s.exec(frame.toString('latin1', 0, 42))
  if (!tag) return undefined
  const body = Buffer.concat([frame.subarray(tag[0].length)], 160)
  if (tag[1] === 'VBRI') return { frames: 0, delay: 0, padding: 0 }
  const flags = body.readUInt32BE()
  const encoder = [4, 4, 100, 4].reduce((at, bytes, bit) => at + (flags & (1 << bit) ? bytes : 0), 4)
  const added = /^(LAME|Lav[fc]|L3\.9)/.test(body.toString('latin1', encoder))
    ? body.readUIntBE(encoder + 21, 3)
    : 0
  return { frames: flags & 1 ? body.readUInt32BE(4) : 0, delay: added >> 12, padding: added & 0xfff }
}

const indexOf = keepingLast((source, start) => {
  const cursor = new ByteCursor(source)
  const first = findFrame(cursor, start, source.size)
  if (!first) throw damaged(source, 'MP3', start)
  const offsets: number[] = []
  const sizes: number[] = []
  let { channels } = first
  for (let frame: Frame | undefined = first; frame && frame.offset + frame.bytes <= source.size;) {
    if (frame.sampleRate !== first.sampleRate || frame.samples !== first.samples) {
      throw new InputError('the sample rate changes here. Convert the file with ffmpeg, or split it.', {
        file: source.file,
        offset: frame.offset,
      })
    }
    offsets.push(frame.offset)
    sizes.push(frame.bytes)
    channels = Math.max(channels, frame.channels)
    const next: number = frame.offset + frame.bytes
    frame = frameAt(cursor, next) ?? findFrame(cursor, next, source.size)
  }
  const summary = readSummary(readRange(source, first.offset, first.bytes))
  // Some encoders count the summary among the frames.
  if (summary && offsets.length < summary.frames) throw damaged(source, 'MP3', source.size)
  const skipped = summary ? 1 : 0
  return { ...first, channels, offsets: offsets.slice(skipped), sizes: sizes.slice(skipped), summary }
})

/** `start` is the end of the ID3 tags. */
export function openMp3(source: ByteSource, start: number): Recording {
  const { sampleRate, channels, samples: frameSamples, offsets, sizes, summary } = indexOf(source, start)
  const lead = summary?.delay ? summary.delay + decoderDelay : 0
  const tail = Math.max(0, (summary?.padding ?? 0) - decoderDelay)

  const readInto: Recording['readInto'] = (target, first, channel) => {
    // A frame overlaps the two before it, which need the reservoir in turn.
    let frame = Math.max(0, Math.floor((first + lead) / frameSamples) - 2)
    for (let held = 0; frame > 0 && held < reservoirBytes;)
      held += Math.max(1, sizes[--frame] - overheadBytes)
    // The decoder gives out its first frame only when it has seen a second.
    const end = Math.min(offsets.length, Math.ceil((first + lead + target.length) / frameSamples) + 1)
    const decode = freshDecoder(source, { name: 'MP3' })
    let position = frame * frameSamples - lead
    for (; frame < end; frame += framesPerCall) {
      const packets = offsets
        .slice(frame, Math.min(end, frame + framesPerCall))
        .map((offset, index) => readRange(source, offset, sizes[frame + index]))
      const planes = decode([Buffer.concat(packets)], offsets[frame]).slice(0, channels)
      mixInto(target, first, { planes, position }, 32768, channel)
      position += planes[0].length
    }
    if (position < first + target.length) throw damaged(source, 'MP3', offsets[end - 1])
  }
  const samples = Math.max(0, offsets.length * frameSamples - lead - tail)
  return { format: 'mp3', sampleRate, channels, samples, readInto }
}
