// Opus in Ogg (RFC 7845): the packets "OpusHead" and "OpusTags", then sound. Granules count at 48 kHz.
import type { ByteSource } from '../../io/bytes.ts'
import { damaged, type Recording, requirePlausible } from '../recording.ts'
import type { OpusSettings } from './decoder-calls.ts'
import { oggReader, openOgg } from './ogg.ts'

const granuleRate = 48_000
const decoderRates = [8000, 12_000, 16_000, 24_000, granuleRate] as const
const headBytes = 19

/** From the packet's first bytes (RFC 6716, section 3.1). */
function granulesOf([toc = 0, count = 0]: Uint8Array): number {
  const config = toc >> 3
  const frameMs =
    config < 12 ? [10, 20, 40, 60][config & 3] : config < 16 ? 10 << (config & 1) : 2.5 * 2 ** (config & 3)
  return ([1, 2, 2, count & 63][toc & 3] * frameMs * granuleRate) / 1000
}

/** Decodes at `wantedRate`, else at the rate that was encoded, else at 48 kHz: the first that Opus offers. */
export function openOpus(source: ByteSource, wantedRate?: number): Recording {
  const stream = openOgg(source, 2)
  const [head] = stream.headers
  const channels = head[9]
  const hasMapping = head[18] > 0
  if (head.length < headBytes + (hasMapping ? 2 + channels : 0)) throw damaged(source, 'Opus', 0)
  const offered = (wanted?: number): OpusSettings['sampleRate'] | undefined =>
    decoderRates.find((rate) => rate === wanted)
  const sampleRate = offered(wantedRate) ?? offered(head.readUInt32LE(12)) ?? granuleRate
  requirePlausible(source.file, sampleRate, channels)
  const mapping = hasMapping && {
    streamCount: head[19],
    coupledStreamCount: head[20],
    channelMappingTable: [...head.subarray(21, 21 + channels)],
  }
  const timing = {
    sampleRate,
    granulesPerSample: granuleRate / sampleRate,
    openingGranules: (stream.opening?.packets ?? []).reduce((sum, packet) => sum + granulesOf(packet), 0),
    preSkip: head.readUInt16LE(10),
  }
  const gainDecibels = head.readInt16LE(16) / 256
  const codec = { name: 'Opus', settings: { sampleRate, channels, ...mapping } } as const
  return {
    format: 'opus',
    sampleRate,
    channels,
    ...oggReader(source, stream, codec, timing, 10 ** (gainDecibels / 20)),
  }
}
