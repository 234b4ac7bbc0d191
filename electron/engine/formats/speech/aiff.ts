// AIFF: "FORM", a size, "AIFF" or "AIFC", then big-endian chunks: COMM describes the samples and SSND holds them.
import { InputError } from '../../schema/errors.ts'
import { type ByteSource, readRange, requireBytes } from '../io/bytes.ts'
import { quoted } from '../io/text.ts'
import { findChunk } from './chunks.ts'
import { type PcmLayout, pcmReader } from './pcm.ts'
import { type Recording, requirePlausible } from './recording.ts'

/** By AIFC's name for the coding, in lower case. */
const codings = new Map<string, Pick<PcmLayout, 'coding'> & Partial<PcmLayout>>([
  ['none', { coding: 'signed' }],
  ['twos', { coding: 'signed' }],
  ['in24', { coding: 'signed' }],
  ['in32', { coding: 'signed' }],
  ['sowt', { coding: 'signed', littleEndian: true }],
  ['raw ', { coding: 'unsigned' }],
  ['fl32', { coding: 'float', sampleBytes: 4 }],
  ['fl64', { coding: 'float', sampleBytes: 8 }],
  ['ulaw', { coding: 'mu-law', sampleBytes: 1 }],
  ['alaw', { coding: 'A-law', sampleBytes: 1 }],
])

export function openAiff(source: ByteSource): Recording {
  const { file } = source
  const isAifc = readRange(source, 8, 4).toString('latin1') === 'AIFC'
  const common = readRange(source, findChunk(source, 'AIFF', 'COMM', false).offset, isAifc ? 22 : 18)
  const channels = common.readUInt16BE(0)
  // An 80-bit float: an exponent biased by 16383, then a mantissa with its leading 1.
  const sampleRate = Math.round(common.readUInt32BE(10) * 2 ** (common.readUInt16BE(8) - 16383 - 31))
  requirePlausible(file, sampleRate, channels)

  const sound = findChunk(source, 'AIFF', 'SSND', false)
  const dataOffset = sound.offset + 8 + readRange(source, sound.offset, 4).readUInt32BE()
  const codingName = isAifc ? common.toString('latin1', 18) : 'NONE'
  const coding = codings.get(codingName.toLowerCase())
  const sampleBytes = coding?.sampleBytes ?? Math.ceil(common.readUInt16BE(6) / 8)
  const readInto =
    coding && pcmReader(source, { littleEndian: false, sampleBytes, channels, dataOffset, ...coding })
  if (!readInto) {
    throw new InputError(
      `AIFF coding ${quoted(codingName)} in ${sampleBytes} bytes is not supported. Convert it to 16-bit PCM, with sox or ffmpeg.`,
      { file },
    )
  }
  const stride = sampleBytes * channels
  // Writing to a pipe, ffmpeg leaves the size 0 and sox makes it huge.
  const isPiped = sound.size === 0 || (sound.size >= 0x7f000000 && sound.size > source.size)
  const samples = isPiped ? Math.floor((source.size - dataOffset) / stride) : common.readUInt32BE(2)
  requireBytes(source, dataOffset, samples * stride)
  return { format: 'aiff', sampleRate, channels, samples, readInto }
}
