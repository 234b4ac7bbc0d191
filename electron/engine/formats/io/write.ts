// The one place that writes whole files.
import fs from 'node:fs'
import path from 'node:path'
import zlib from 'node:zlib'
import { failedWrite } from '../../schema/errors.ts'
import { checkOutputs, leftoversOf, noteOutput } from './guard.ts'
import { temporaryNameFor } from './temporary.ts'

export type Content = string | Uint8Array

/** Names `file` in any failure of the system's. */
export function writingTo<Result>(file: string, write: () => Result): Result {
  try {
    return write()
  } catch (error) {
    throw failedWrite(file, error)
  }
}

/** In all, about 10 s. */
const renameWaitsMs = [0, 10, 20, 50, 100, 200, 400, 800, 1600, 3200, 3200]

/** Windows refuses to rename over a file while a reader or a virus scanner has it open, which soon passes. */
export function renameOver(from: string, to: string): void {
  for (const waitMs of process.platform === 'win32' ? renameWaitsMs : []) {
    try {
      return fs.renameSync(from, to)
    } catch (error) {
      if (!['EPERM', 'EACCES', 'EBUSY'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, waitMs)
    }
  }
  fs.renameSync(from, to)
}

/**
 * A file that appears under its name only once it is whole and on disk, and only if the guard allows.
 * Folders are made as needed. A name that ends in `.gz` is compressed.
 */
export class AtomicFile {
  /** The bytes written so far, before any compression: the offset of the next write. */
  size = 0
  private readonly temporary: string
  private descriptor: number | undefined

  constructor(readonly file: string) {
    checkOutputs([file])
    this.temporary = temporaryNameFor(file)
    this.descriptor = writingTo(file, () => {
      fs.mkdirSync(path.dirname(file), { recursive: true })
      return fs.openSync(this.temporary, 'wx')
    })
  }

  write(content: Content): void {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content
    // Gzip members that follow each other read as one stream.
    const stored = /\.gz$/i.test(this.file) ? zlib.gzipSync(bytes) : bytes
    writingTo(this.file, () => fs.writeFileSync(this.openDescriptor(), stored))
    this.size += bytes.length
  }

  commit(): void {
    // It may have been opened as an input meanwhile.
    checkOutputs([this.file])
    writingTo(this.file, () => {
      fs.fsyncSync(this.openDescriptor())
      this.close()
      // Before the rename, or a kill just after it would leave a file that the same command may not replace.
      noteOutput(this.file, this.temporary)
      renameOver(this.temporary, this.file)
      for (const leftover of leftoversOf(this.file)) fs.rmSync(leftover, { force: true })
    })
  }

  /** Removes what was written. Does nothing after `commit`, so it suits a `finally`. */
  discard(): void {
    this.close()
    fs.rmSync(this.temporary, { force: true })
  }

  private openDescriptor(): number {
    if (this.descriptor === undefined) throw new Error(`${this.file} is already closed.`)
    return this.descriptor
  }

  private close(): void {
    const { descriptor } = this
    this.descriptor = undefined
    if (descriptor !== undefined) fs.closeSync(descriptor)
  }
}

/** Writes `content`, or each of its parts in turn, as an `AtomicFile`. */
export function writeFileAtomically(file: string, content: Content | Iterable<Content>): void {
  const parts = typeof content === 'string' || content instanceof Uint8Array ? [content] : content
  const output = new AtomicFile(file)
  try {
    for (const part of parts) output.write(part)
    output.commit()
  } finally {
    output.discard()
  }
}
