// Parsed labels and transcripts, kept out of the heap so that memory does not grow with the corpus.
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { bytesOf } from '../../formats/io/bytes.ts'
import { isFolder } from '../../formats/io/paths.ts'
import { InputError, whyNoRoom } from '../../schema/errors.ts'

/** Records of integers, each led by its length. Plain data, which any thread of the process can read. */
export interface Pages {
  /** The newest records. */
  readonly memory: Int32Array
  inMemory: number
  /** Integers written to the page file, which is only made once memory is full. */
  onDisk: number
  descriptor: number | null
  readonly folder: string
}

const integersInMemory = 2 ** 21

export function createPages(folder = os.tmpdir(), capacity = integersInMemory): Pages {
  if (!isFolder(folder)) {
    throw new InputError('is not a folder. Make it, or choose another reader.pageFolder.', { file: folder })
  }
  const memory = new Int32Array(new SharedArrayBuffer(4 * capacity))
  return { memory, inMemory: 0, onDisk: 0, descriptor: null, folder }
}

/** Returns the record's address. */
export function putRecord(pages: Pages, record: ArrayLike<number>): number {
  const address = pages.onDisk + pages.inMemory
  if (pages.inMemory + record.length < pages.memory.length) {
    pages.memory[pages.inMemory] = record.length
    pages.memory.set(record, pages.inMemory + 1)
    pages.inMemory += 1 + record.length
    return address
  }
  try {
    appendToFile(pages, [
      pages.memory.subarray(0, pages.inMemory),
      Int32Array.of(record.length),
      Int32Array.from(record),
    ])
  } catch (error) {
    const noRoom = whyNoRoom(error)
    if (!noRoom) throw error
    throw new InputError(
      `cannot hold the parsed labels: ${noRoom}. Make room, or name another folder with TMPDIR or reader.pageFolder.`,
      { file: pages.folder },
    )
  }
  pages.inMemory = 0
  return address
}

export function getRecord(pages: Pages, address: number): Int32Array {
  if (address < pages.onDisk) return readIntegers(pages, address + 1, readIntegers(pages, address, 1)[0])
  const start = address - pages.onDisk + 1
  return pages.memory.slice(start, start + pages.memory[start - 1])
}

export function closePages(pages: Pages): void {
  if (pages.descriptor !== null) fs.closeSync(pages.descriptor)
  pages.descriptor = null
}

function appendToFile(pages: Pages, parts: readonly Int32Array[]): void {
  pages.descriptor ??= openPageFile(pages.folder)
  for (const part of parts) {
    fs.writeFileSync(pages.descriptor, bytesOf(part))
    pages.onDisk += part.length
  }
}

/** The file loses its name at once, so not even a killed process leaves it behind. */
function openPageFile(folder: string): number {
  const file = path.join(folder, `latticework-${randomUUID()}.pages`)
  const descriptor = fs.openSync(file, 'wx+', 0o600)
  fs.unlinkSync(file)
  return descriptor
}

function readIntegers({ descriptor }: Pages, address: number, count: number): Int32Array {
  if (descriptor === null) throw new Error('The corpus has been closed.')
  const integers = new Int32Array(count)
  if (fs.readSync(descriptor, integers, 0, integers.byteLength, 4 * address) !== integers.byteLength) {
    throw new Error('The page file is shorter than what was written to it.')
  }
  return integers
}
