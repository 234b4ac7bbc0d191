// The chunks of WAV and AIFF, which follow 12 bytes of header: a tag, a size, and content padded to even length.
import { InputError } from '../../schema/errors.ts'
import { type ByteSource, readRange } from '../io/bytes.ts'

export interface Chunk {
  readonly offset: number
  readonly size: number
}

export function findChunk(
  source: ByteSource,
  kind: 'WAV' | 'AIFF',
  tag: string,
  littleEndian: boolean,
): Chunk {
  for (let offset = 12; offset + 8 <= source.size;) {
    const header = readRange(source, offset, 8)
    const size = littleEndian ? header.readUInt32LE(4) : header.readUInt32BE(4)
    if (header.toString('latin1', 0, 4) === tag) return { offset: offset + 8, size }
    if (header[0] === 0) break
    offset += 8 + size + (size % 2)
  }
  throw new InputError(
    `this ${kind} file has no "${tag.trim()}" chunk. Is it truncated? Copy or make it again.`,
    {
      file: source.file,
    },
  )
}
