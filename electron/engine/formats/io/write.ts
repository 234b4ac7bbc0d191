import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import zlib from 'node:zlib'
import { InputError } from '../../schema/errors.ts'
import { isFolder } from './paths.ts'

export type Content = string | Uint8Array

/**
 * A file that appears under its name only once it is whole and on disk. Folders are made as needed.
 * A name that ends in `.gz` is compressed.
 */
export class AtomicFile {
  /** The bytes written so far, before any compression: the offset of the next write. */
  size = 0
  private readonly temporary: string
  private descriptor: number | undefined

  constructor(readonly file: string) {
    if (isFolder(file)) throw new InputError('is a folder. Name a file to write.', { file })
    fs.mkdirSync(path.dirname(file), { recursive: true })
    this.temporary = `${file}.${randomBytes(4).toString('hex')}.tmp`
    this.descriptor = fs.openSync(this.temporary, 'wx')
  }

  write(content: Content): void {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content
    // Gzip members that follow each other read as one stream.
    fs.writeFileSync(this.openDescriptor(), /\.gz$/i.test(this.file) ? zlib.gzipSync(bytes) : bytes)
    this.size += bytes.length
  }

  commit(): void {
    fs.fsyncSync(this.openDescriptor())
    this.close()
    fs.renameSync(this.temporary, this.file)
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
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor)
    this.descriptor = undefined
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
