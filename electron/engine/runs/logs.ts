// A run's append-only logs: one JSON object a line.
import fs from 'node:fs'
import type { z } from 'zod'
import { InputError } from '../schema/errors.ts'
import { EpochRecord, UtteranceRecord } from '../schema/run/run.ts'
import { readManifest, runFile } from './run-folder.ts'

const blockBytes = 1 << 20

export class LogWriter<Entry> {
  private descriptor: number
  private pending: string[] = []
  private written: number

  /** Keeps the first `length` bytes of the file and appends after them. */
  constructor(
    private readonly file: string,
    length: number,
  ) {
    this.descriptor = fs.openSync(file, 'a+')
    if (fs.fstatSync(this.descriptor).size > length) fs.truncateSync(file, length)
    this.written = length
  }

  append(entry: Entry): void {
    this.pending.push(`${JSON.stringify(entry)}\n`)
  }

  /** Shows followers what has been appended. */
  flush(): void {
    if (!fs.existsSync(this.file)) this.putBack()
    // Appending to a log that was cut would make it long enough to pass for whole.
    if (fs.statSync(this.file).size !== this.written) {
      throw new InputError(
        'another program changed this log during the job. Resume the run: it goes back to where the log is whole.',
        { file: this.file },
      )
    }
    if (this.pending.length === 0) return
    const bytes = Buffer.from(this.pending.join(''))
    this.pending = []
    fs.writeFileSync(this.descriptor, bytes)
    this.written += bytes.length
  }

  /** Puts everything on disk, and returns the log's length in bytes. */
  sync(): number {
    this.flush()
    fs.fsyncSync(this.descriptor)
    return this.written
  }

  close(): void {
    fs.closeSync(this.descriptor)
  }

  /** A log that was removed is still open here, and would be lost only on closing. */
  private putBack(): void {
    const removed = this.descriptor
    this.descriptor = fs.openSync(this.file, 'ax+')
    try {
      const block = Buffer.alloc(blockBytes)
      for (let at = 0, size; (size = fs.readSync(removed, block, 0, blockBytes, at)) > 0; at += size)
        fs.writeFileSync(this.descriptor, block.subarray(0, size))
    } finally {
      fs.closeSync(removed)
    }
  }
}

/** Each with its line ending. A last line that has none is still being written, or was torn, and is left out. */
export function* linesOfLog(file: string): Generator<Buffer, void> {
  const descriptor = fs.openSync(file, 'r')
  try {
    const block = Buffer.alloc(blockBytes)
    let bytes = Buffer.alloc(0)
    for (let size; (size = fs.readSync(descriptor, block)) > 0;) {
      bytes = Buffer.concat([bytes, block.subarray(0, size)])
      let start = 0
      for (let end; (end = bytes.indexOf(10, start) + 1) > 0; start = end) yield bytes.subarray(start, end)
      bytes = bytes.subarray(start)
    }
  } finally {
    fs.closeSync(descriptor)
  }
}

export function* readLog<Entry>(file: string, schema: z.ZodType<Entry>): Generator<Entry, void> {
  let line = 0
  for (const bytes of linesOfLog(file)) yield parseEntry(bytes.toString(), schema, file, ++line)
}

function parseEntry<Entry>(text: string, schema: z.ZodType<Entry>, file: string, line: number): Entry {
  try {
    return schema.parse(JSON.parse(text))
  } catch {
    throw new InputError(
      'this line of the log is damaged. Restore the file from a copy, or remove the line.',
      { file, line },
    )
  }
}

/** Every utterance's record in every epoch, in the order of training. */
export function readRecords(folder: string): Generator<UtteranceRecord, void> {
  readManifest(folder)
  return readLog(runFile(folder, 'records'), UtteranceRecord)
}

export function readEpochs(folder: string): EpochRecord[] {
  readManifest(folder)
  return [...readLog(runFile(folder, 'epochs'), EpochRecord)]
}
