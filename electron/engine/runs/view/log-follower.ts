import fs from 'node:fs'

const newline = 0x0a
const closingBrace = 0x7d
const comma = 0x2c
/** Quotes inside a JSON string are escaped, so this can only be the field itself. */
const pathField = Buffer.from(',"path":[')
const usualBlockBytes = 1 << 22

/** Some lines of a log. A damaged line's entry is undefined. */
export interface LogBatch {
  readonly entries: readonly unknown[]
  /** Where each line starts in the file, and its length in bytes. */
  readonly offsets: readonly number[]
  readonly lengths: readonly number[]
}

function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

/**
 * Parses whole lines, leaving out each line's last field `path`, which is most of a record log's bytes. The heads are
 * moved together in place to make one JSON array, since one large parse is far quicker than many small ones.
 */
function parseLines(block: Buffer, firstOffset: number): LogBatch {
  const [offsets, lengths, headEnds]: number[][] = [[], [], []]
  let packed = 0
  let nextPath = block.indexOf(pathField)
  for (let start = 0, end; start < block.length; start = end + 1) {
    end = block.indexOf(newline, start)
    offsets.push(firstOffset + start)
    lengths.push(end - start)
    const hasPath = nextPath >= 0 && nextPath < end
    const headEnd = hasPath ? nextPath : end
    if (hasPath) nextPath = block.indexOf(pathField, end)
    block.copyWithin(packed, start, headEnd)
    packed += headEnd - start
    if (hasPath) block[packed++] = closingBrace
    headEnds.push(packed)
    block[packed++] = comma
  }
  const all = parseOrUndefined(`[${block.toString('utf8', 0, packed - 1)}]`)
  const entries =
    Array.isArray(all) && all.length === offsets.length
      ? all
      : headEnds.map((end, line) =>
          parseOrUndefined(block.toString('utf8', (headEnds[line - 1] ?? -1) + 1, end)),
        )
  return { entries, offsets, lengths }
}

/** Reads a log of JSON lines as it grows. A last line with no ending is left until it has one. */
export class LogFollower {
  private offset = 0

  constructor(private readonly file: string) {}

  wasCutBack(): boolean {
    return fs.statSync(this.file).size < this.offset
  }

  *newBatches(): Generator<LogBatch, void> {
    const descriptor = fs.openSync(this.file, 'r')
    try {
      const { size } = fs.fstatSync(descriptor)
      let block = Buffer.allocUnsafe(Math.max(0, Math.min(usualBlockBytes, size - this.offset)))
      while (this.offset < size) {
        const filled = fs.readSync(descriptor, block, 0, block.length, this.offset)
        const whole = block.subarray(0, filled).lastIndexOf(newline) + 1
        if (whole > 0) {
          const batch = parseLines(block.subarray(0, whole), this.offset)
          this.offset += whole
          yield batch
        } else if (filled === block.length && this.offset + filled < size) {
          block = Buffer.allocUnsafe(Math.min(2 * block.length, size - this.offset))
        } else return
      }
    } finally {
      fs.closeSync(descriptor)
    }
  }

  /** A whole line, with its path; undefined if it is damaged. */
  entryAt(offset: number, length: number): unknown {
    const descriptor = fs.openSync(this.file, 'r')
    try {
      const line = Buffer.alloc(length)
      fs.readSync(descriptor, line, 0, length, offset)
      return parseOrUndefined(line.toString())
    } finally {
      fs.closeSync(descriptor)
    }
  }
}
