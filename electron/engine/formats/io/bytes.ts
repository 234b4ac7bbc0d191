// The one place that opens input files. Gzip is recognised by content and expanded here.
import fs from 'node:fs'
import zlib from 'node:zlib'
import { InputError, messageOf, UnreachableFileError } from '../../schema/errors.ts'
import { protectInputs } from './guard.ts'
import { limits } from './limits.ts'

/** Random access to a file's content. */
export interface ByteSource {
  readonly file: string
  readonly size: number
  /** Fills `target` from `offset`; throws if the file ends first. */
  readInto(target: Uint8Array, offset: number): void
}

function truncated(file: string, offset: number, needed: number, size: number): InputError {
  return new InputError(
    `the file ends early: ${needed} bytes are needed here and ${Math.max(0, size - offset)} are left. ` +
      'Copy or make the file again.',
    { file, offset },
  )
}

/** Call before allocating what a header promises. */
export function requireBytes(source: ByteSource, offset: number, length: number): void {
  if (!(offset >= 0 && length >= 0 && offset + length <= source.size)) {
    throw truncated(source.file, offset, length, source.size)
  }
}

/** Call before allocating `bytes` for `what` in one piece. */
export function requireRoom(file: string, bytes: number, what: string): void {
  if (bytes <= limits.bytesInMemory) return
  const size = (bytes / 2 ** 30).toFixed(1)
  throw new InputError(`${what} would take ${size} GiB of memory, over the limit of 2 GiB. Split it.`, {
    file,
  })
}

/** The result owns its memory from byte 0, so any typed array can view it. */
export function readRange(source: ByteSource, offset: number, length: number): Buffer {
  requireBytes(source, offset, length)
  requireRoom(source.file, length, 'this data')
  const bytes = Buffer.allocUnsafeSlow(length)
  source.readInto(bytes, offset)
  return bytes
}

/** `count` floats, read straight into `into` if that has their length. */
export function readFloats(
  source: ByteSource,
  offset: number,
  count: number,
  into?: Float32Array,
): Float32Array {
  if (into?.length !== count) return new Float32Array(readRange(source, offset, 4 * count).buffer)
  source.readInto(bytesOf(into), offset)
  return into
}

export function bytesOf(values: ArrayBufferView): Buffer {
  return Buffer.from(values.buffer, values.byteOffset, values.byteLength)
}

export function memorySource(bytes: Uint8Array, file: string): ByteSource {
  return {
    file,
    size: bytes.length,
    readInto(target, offset) {
      requireBytes(this, offset, target.length)
      target.set(bytes.subarray(offset, offset + target.length))
    },
  }
}

function descriptorSource(descriptor: number, size: number, file: string): ByteSource {
  return {
    file,
    size,
    readInto(target, offset) {
      requireBytes(this, offset, target.length)
      for (let done = 0; done < target.length;) {
        const count = fs.readSync(descriptor, target, done, target.length - done, offset + done)
        if (count === 0) throw truncated(file, offset, target.length, offset + done)
        done += count
      }
    },
  }
}

function openForReading(file: string): number {
  try {
    // Without O_NONBLOCK, opening a named pipe waits for a writer.
    return fs.openSync(file, fs.constants.O_RDONLY | (fs.constants.O_NONBLOCK ?? 0))
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOENT' || code === 'ENOTDIR')
      throw new UnreachableFileError('no such file. Check the path.', { file })
    throw new UnreachableFileError(`cannot be opened (${code}). Check the path and its permissions.`, {
      file,
    })
  }
}

function isGzip(source: ByteSource): boolean {
  if (source.size < 3) return false
  const head = Buffer.alloc(12)
  source.readInto(head.subarray(0, Math.min(12, source.size)), 0)
  if (head.readUIntBE(0, 3) !== 0x1f8b08) return false
  // A little-endian HTK file of 559,903 frames starts with the same bytes.
  return source.size !== 12 + head.readUInt32LE(0) * head.readUInt16LE(8)
}

function gunzip(source: ByteSource): Buffer {
  const { file, size } = source
  const most = Math.min(limits.bytesInMemory, Math.max(limits.gzipAllowance, size * limits.gzipRatio))
  const packed = readRange(source, 0, size)
  try {
    return zlib.gunzipSync(packed, { maxOutputLength: most, chunkSize: 1 << 17 })
  } catch (error) {
    throw new InputError(
      (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE'
        ? `expands past the limit of ${Math.round(most / 2 ** 20)} MiB for this gzip file. Unpack it first.`
        : `the gzip data is damaged (${messageOf(error)}). Copy or make the file again.`,
      { file },
    )
  }
}

/** Changes when the file does. */
export function fileIdentity(file: string, stats = fs.statSync(file)): string {
  return `${file}\0${stats.ino}:${stats.size}:${stats.ctimeMs}`
}

/** Gzip archives whose entries are being read one by one, oldest use first. */
const expandedFiles = new Map<string, Buffer>()
const expandedBudget = 256 * 2 ** 20

function expandOnce(source: ByteSource, stats: fs.Stats): Buffer {
  const identity = fileIdentity(source.file, stats)
  const bytes = expandedFiles.get(identity) ?? gunzip(source)
  expandedFiles.delete(identity)
  let held = bytes.length
  for (const other of expandedFiles.values()) held += other.length
  for (const [name, other] of expandedFiles) {
    if (held <= expandedBudget && expandedFiles.size < 64) break
    expandedFiles.delete(name)
    held -= other.length
  }
  expandedFiles.set(identity, bytes)
  return bytes
}

/** Close it when done; `withSource` does that for you. */
export interface OpenSource extends ByteSource {
  close(): void
}

/** `keepExpanded` holds a gzip file's content for the next call, for archives that are read an entry at a time. */
export function openSource(file: string, keepExpanded = true): OpenSource {
  const descriptor = openForReading(file)
  const close = (): void => fs.closeSync(descriptor)
  try {
    const stats = fs.fstatSync(descriptor)
    if (!stats.isFile()) {
      const what = stats.isDirectory() ? 'a folder' : 'a pipe or device'
      throw new InputError(`is ${what}, and a file is needed here.`, { file })
    }
    protectInputs([file])
    const stored = descriptorSource(descriptor, stats.size, file)
    if (!isGzip(stored)) return { ...stored, close }
    return { ...memorySource(keepExpanded ? expandOnce(stored, stats) : gunzip(stored), file), close }
  } catch (error) {
    close()
    throw error
  }
}

export function withSource<Result>(
  file: string,
  use: (source: ByteSource) => Result,
  keepExpanded = true,
): Result {
  const source = openSource(file, keepExpanded)
  try {
    return use(source)
  } finally {
    source.close()
  }
}

/** At most the first `length` bytes. */
export function readHead(source: ByteSource, length: number): Buffer {
  return readRange(source, 0, Math.min(length, source.size))
}
