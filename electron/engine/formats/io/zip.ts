// Zip archives, such as NumPy's .npz, stored or deflated. The directory is at the end, so one member can be read alone.
import zlib from 'node:zlib'
import { InputError } from '../../schema/errors.ts'
import { type ByteSource, memorySource, readRange, requireBytes, requireRoom } from './bytes.ts'

export interface ZipMember {
  readonly name: string
  readonly isDeflated: boolean
  /** Of its local header. */
  readonly offset: number
  readonly storedBytes: number
  readonly bytes: number
}

export const zipMagic = 'PK\x03\x04'
const [directoryEnd, wideDirectoryEnd, directoryEntry] = ['PK\x05\x06', 'PK\x06\x06', 'PK\x01\x02']
/** Stands in a 32-bit field whose value is in the Zip64 extension. */
const wide = 0xffffffff

function damaged({ file }: ByteSource): InputError {
  return new InputError('this archive is damaged or cut short. Save or copy it again.', { file })
}

function directoryOf(source: ByteSource): Buffer {
  const length = Math.min(source.size, 0x10100)
  const tail = readRange(source, source.size - length, length)
  const [at, wideAt] = [directoryEnd, wideDirectoryEnd].map((mark) =>
    tail.lastIndexOf(mark, undefined, 'latin1'),
  )
  if (at < 0 || at + 22 > length) throw damaged(source)
  // The wide record and its locator, 76 bytes together, come just before the plain one.
  if (wideAt >= 0 && wideAt === at - 76)
    return readRange(
      source,
      Number(tail.readBigUInt64LE(wideAt + 48)),
      Number(tail.readBigUInt64LE(wideAt + 40)),
    )
  return readRange(source, tail.readUInt32LE(at + 16), tail.readUInt32LE(at + 12))
}

/** The values of the Zip64 extension among an entry's extra fields. */
function wideValuesOf(extra: Buffer): number[] {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) !== 1) continue
    const count = Math.min(extra.readUInt16LE(at + 2), extra.length - at - 4) >> 3
    return Array.from({ length: count }, (_, index) => Number(extra.readBigUInt64LE(at + 4 + 8 * index)))
  }
  return []
}

export function zipMembersOf(source: ByteSource): ZipMember[] {
  const directory = directoryOf(source)
  const members: ZipMember[] = []
  for (let at = 0; at < directory.length;) {
    if (at + 46 > directory.length || directory.toString('latin1', at, at + 4) !== directoryEntry)
      throw damaged(source)
    const nameEnd = at + 46 + directory.readUInt16LE(at + 28)
    const extraEnd = nameEnd + directory.readUInt16LE(at + 30)
    const wideValues = wideValuesOf(directory.subarray(nameEnd, extraEnd))
    const [bytes, storedBytes, offset] = [24, 20, 42]
      .map((field) => directory.readUInt32LE(at + field))
      .map((value) => (value === wide ? (wideValues.shift() ?? NaN) : value))
    const name = directory.toString('utf8', at + 46, nameEnd)
    members.push({ name, isDeflated: directory.readUInt16LE(at + 10) !== 0, offset, storedBytes, bytes })
    at = extraEnd + directory.readUInt16LE(at + 32)
  }
  return members
}

/** A member as a source of its own. A deflated one is expanded only as far as it is read. */
export function zipMemberSource(source: ByteSource, member: ZipMember): ByteSource {
  const { name, offset, storedBytes, bytes: size } = member
  const header = readRange(source, offset, 30)
  const start = offset + 30 + header.readUInt16LE(26) + header.readUInt16LE(28)
  requireBytes(source, start, storedBytes)
  const file = `${source.file} (${name})`
  if (!member.isDeflated)
    return { file, size: storedBytes, readInto: (target, at) => source.readInto(target, start + at) }
  const inflate = (length: number): Buffer => {
    requireRoom(file, size, 'this array')
    const stored = readRange(source, start, Math.min(length, storedBytes))
    try {
      return zlib.inflateRawSync(stored, {
        finishFlush: zlib.constants.Z_SYNC_FLUSH,
        maxOutputLength: size || 1,
      })
    } catch {
      throw damaged(source)
    }
  }
  let expanded = inflate(1 << 13)
  return {
    file,
    size,
    readInto(target, at) {
      if (at + target.length > expanded.length) expanded = inflate(storedBytes)
      memorySource(expanded, file).readInto(target, at)
    },
  }
}
