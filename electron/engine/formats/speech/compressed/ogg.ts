// Ogg (RFC 3533): pages, each "OggS", flags, a granule position, a stream's serial number, a page number, a CRC and
// a table of segment sizes. A packet ends with a segment of under 255 bytes, perhaps pages after it began.
import { InputError } from '../../../schema/errors.ts'
import { type ByteSource, readRange } from '../../io/bytes.ts'
import { damaged, keepingLast, mixInto, type Recording } from '../recording.ts'
import type { Codec } from './decoder-calls.ts'
import { freshDecoder } from './decoder.ts'

const headerBytes = 27
const continuesPacket = 1
const endsStream = 4

interface Page {
  readonly offset: number
  readonly bytes: number
  /** The count of samples up to the last packet that ends on this page; -1 if none does. */
  readonly granule: number
  readonly isLast: boolean
}

/** The pages of the file's first stream. */
const pagesOf = keepingLast((source): Page[] => {
  const pages: Page[] = []
  const serial = readRange(source, 14, 4).readUInt32LE()
  for (let offset = 0; offset < source.size;) {
    const head = readRange(source, offset, Math.min(headerBytes + 255, source.size - offset))
    const hasEnded = pages.at(-1)?.isLast
    if (head.length < headerBytes || head.toString('latin1', 0, 4) !== 'OggS') {
      // A tag may follow the stream.
      if (hasEnded) break
      throw damaged(source, 'Ogg', offset)
    }
    if (hasEnded && head.readUInt32LE(18) === 0) {
      throw new InputError(
        'a second recording begins here. Join them into one with ffmpeg, or split the file.',
        {
          file: source.file,
          offset,
        },
      )
    }
    const sizes = head.subarray(headerBytes, headerBytes + head[26])
    const bytes = sizes.reduce((sum, size) => sum + size, headerBytes + head[26])
    if (offset + bytes > source.size) throw damaged(source, 'Ogg', offset)
    if (head.readUInt32LE(14) === serial) {
      pages.push({
        offset,
        bytes,
        granule: Number(head.readBigInt64LE(6)),
        isLast: (head[5] & endsStream) > 0,
      })
    }
    offset += bytes
  }
  return pages
})

const crcTable = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0)
  return crc
})

/** Writes a page's checksum into it, and tells whether it was there already. */
export function sealPage(page: Buffer): boolean {
  const stored = page.readInt32LE(22)
  page.writeInt32LE(0, 22)
  let crc = 0
  for (let at = 0; at < page.length; at++) crc = (crc << 8) ^ crcTable[(crc >>> 24) ^ page[at]]
  page.writeInt32LE(crc, 22)
  return crc === stored
}

/** The packets that end on one page. */
interface Packets {
  readonly index: number
  readonly page: Page
  readonly packets: Uint8Array[]
}

/** From page `first` on, less a packet that began before it. Pages on which no packet ends give nothing. */
function* packetsFrom(source: ByteSource, pages: readonly Page[], first: number): Generator<Packets, void> {
  let parts: Buffer[] | undefined
  for (let index = first; index < pages.length; index++) {
    const page = pages[index]
    const bytes = readRange(source, page.offset, page.bytes)
    if (!sealPage(bytes)) throw damaged(source, 'Ogg', page.offset)
    if (!(bytes[5] & continuesPacket)) parts = []
    const packets = []
    let at = headerBytes + bytes[26]
    for (const size of bytes.subarray(headerBytes, at)) {
      parts?.push(bytes.subarray(at, at + size))
      at += size
      if (size === 255) continue
      if (parts) packets.push(parts.length === 1 ? parts[0] : new Uint8Array(Buffer.concat(parts)))
      parts = []
    }
    if (packets.length > 0) yield { index, page, packets }
  }
}

export interface OggStream {
  readonly headers: readonly Buffer[]
  /** The first page of sound, which an empty recording lacks. */
  readonly opening?: Packets
  /** The index of the page after the headers. */
  readonly soundStart: number
  readonly pages: readonly Page[]
}

/** Sound begins on a new page, after `headerCount` packets. */
export function openOgg(source: ByteSource, headerCount: number): OggStream {
  const pages = pagesOf(source, 0)
  const headers: Buffer[] = []
  let soundStart = 0
  for (const found of packetsFrom(source, pages, 0)) {
    if (headers.length >= headerCount) return { headers, opening: found, soundStart, pages }
    headers.push(...found.packets.map((packet) => Buffer.from(packet)))
    soundStart = found.index + 1
  }
  if (headers.length < headerCount || !pages.at(-1)?.isLast) throw damaged(source, 'Ogg', source.size)
  return { headers, soundStart, pages }
}

export interface OggTiming {
  readonly sampleRate: number
  readonly granulesPerSample: number
  /** The granules that the packets of the opening page decode to. */
  readonly openingGranules: number
  /** Granules at the start that are not part of the recording. */
  readonly preSkip: number
}

/** A decoder that starts in the middle needs some sound to settle on. */
const settlingSeconds = 0.5
/** At the most: an Opus packet of one byte lasts 120 ms. */
const granulesPerByte = 5760

export function oggReader(
  source: ByteSource,
  { opening, soundStart, pages }: OggStream,
  codec: Codec,
  { sampleRate, granulesPerSample, openingGranules, preSkip }: OggTiming,
  gain = 1,
): Pick<Recording, 'samples' | 'readInto'> {
  if (!opening) return { samples: 0, readInto: () => undefined }
  // A cut stream counts from where it was cut. On the last page, a count that falls short trims the end instead.
  const excess = opening.page.granule - openingGranules
  const openingGranule = opening.page.isLast ? Math.max(0, excess) : excess
  const origin = Math.max(0, openingGranule) + preSkip
  const sampleAt = (granule: number): number => Math.round((granule - origin) / granulesPerSample)
  const lastGranule = pages.findLast(({ granule }) => granule >= 0)?.granule ?? 0
  if (lastGranule - origin > source.size * granulesPerByte) throw damaged(source, 'Ogg', source.size)

  const readInto: Recording['readInto'] = (target, first, channel) => {
    const lastPageBefore = (sample: number, end: number): number =>
      pages.findLastIndex(({ granule }, index) => index < end && granule >= 0 && sampleAt(granule) <= sample)
    // Sound has a known place from the end of page `anchor`. A whole packet must be decoded before that.
    const anchor = lastPageBefore(first, pages.length)
    const start = lastPageBefore(first - settlingSeconds * sampleRate, anchor)
    const isFromOpening = start <= opening.index
    const decode = freshDecoder(source, codec)
    let position = sampleAt(openingGranule)
    for (const { index, page, packets } of packetsFrom(source, pages, isFromOpening ? soundStart : start)) {
      const planes = decode(packets, page.offset)
      const isPlaced = isFromOpening || index > anchor
      if (isPlaced) mixInto(target, first, { planes, position }, 32768 * gain, channel)
      position = isPlaced ? position + planes[0].length : sampleAt(page.granule)
      if (position >= first + target.length) return
    }
    throw damaged(source, codec.name, source.size)
  }
  return { samples: Math.max(0, sampleAt(lastGranule)), readInto }
}
