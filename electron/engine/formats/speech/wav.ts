// WAV: "RIFF" (or RF64, or big-endian RIFX), a size, "WAVE", then chunks.
import { InputError } from '../../schema/errors.ts'
import { type ByteSource, readRange, requireBytes } from '../io/bytes.ts'
import { type Chunk, findChunk } from './chunks.ts'
import { type PcmLayout, pcmReader } from './pcm.ts'
import { type Recording, requirePlausible } from './recording.ts'

const extensibleTag = 0xfffe
const codingOfTag: Partial<Record<number, PcmLayout['coding']>> = {
  1: 'signed',
  3: 'float',
  6: 'A-law',
  7: 'mu-law',
}

const viewOf = (source: ByteSource, offset: number, length: number): DataView =>
  new DataView(readRange(source, offset, length).buffer)

/** A program that writes to a pipe cannot go back to fill in the size, and leaves 0 or one of a few huge values. */
function dataBytes(source: ByteSource, { offset, size }: Chunk, container: string): number {
  const left = source.size - offset
  if (container === 'RF64') {
    return Number(viewOf(source, findChunk(source, 'WAV', 'ds64', true).offset + 8, 8).getBigUint64(0, true))
  }
  if (size === 0)
    return viewOf(source, 4, 4).getUint32(0, container !== 'RIFX') + 8 === source.size ? 0 : left
  const isPlaceholder = size >= 0xffffff00 || (size >= 0x7fff0000 && size <= 0x80000000)
  return isPlaceholder && (size > left || size >= 0xffffff00) ? left : size
}

export function openWav(source: ByteSource): Recording {
  const { file } = source
  const container = readRange(source, 0, 4).toString('latin1')
  const littleEndian = container !== 'RIFX'
  const { offset } = findChunk(source, 'WAV', 'fmt ', littleEndian)
  const format = viewOf(source, offset, 16)
  let tag = format.getUint16(0, littleEndian)
  if (tag === extensibleTag) tag = viewOf(source, offset + 24, 2).getUint16(0, littleEndian)
  const channels = format.getUint16(2, littleEndian)
  const sampleRate = format.getUint32(4, littleEndian)
  const bits = format.getUint16(14, littleEndian)
  requirePlausible(file, sampleRate, channels)

  // 24 bits may be padded to 4 bytes, which only the block size tells.
  const sampleBytes = Math.max(Math.ceil(bits / 8), Math.floor(format.getUint16(12, littleEndian) / channels))
  const coding = tag === 1 && sampleBytes === 1 ? 'unsigned' : codingOfTag[tag]
  const data = findChunk(source, 'WAV', 'data', littleEndian)
  const readInto =
    coding && pcmReader(source, { coding, sampleBytes, littleEndian, channels, dataOffset: data.offset })
  if (!readInto) {
    throw new InputError(
      `WAV coding ${tag} with ${bits} bits is not supported. Convert it to 16-bit PCM, with sox or ffmpeg.`,
      { file, offset },
    )
  }
  const bytes = dataBytes(source, data, container)
  requireBytes(source, data.offset, bytes)
  return {
    format: 'wav',
    sampleRate,
    channels,
    samples: Math.floor(bytes / (sampleBytes * channels)),
    readInto,
  }
}
