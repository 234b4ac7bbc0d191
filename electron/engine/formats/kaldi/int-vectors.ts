// Kaldi's integer vectors, such as alignments. Binary: the mark, a sized count, a sized int each. Text: one line.
import { detectFormat } from '../detect.ts'
import type { ByteCursor } from '../io/cursor.ts'
import { readScp } from '../scp.ts'
import { archiveEntries, readObjectAt } from './archive.ts'
import {
  parseInt32,
  readLineFields,
  readSizedInt,
  requireCount,
  takeBinaryMark,
  unexpected,
} from './basics.ts'

const sizedIntBytes = 5

export interface IntVector {
  readonly key: string
  readonly values: Int32Array
}

function readIntVector(cursor: ByteCursor): Int32Array {
  if (!takeBinaryMark(cursor)) {
    return Int32Array.from(readLineFields(cursor), (field) => parseInt32(cursor, field, 'a whole number'))
  }
  const count = requireCount(cursor, readSizedInt(cursor))
  const start = cursor.offset
  const bytes = cursor.bytes(sizedIntBytes * count)
  const values = new Int32Array(count)
  for (let index = 0, at = 0; index < count; index++, at += sizedIntBytes) {
    if (bytes[at] !== 4)
      throw unexpected(cursor, 'a 4-byte integer', String.fromCharCode(bytes[at]), start + at)
    values[index] = bytes.readInt32LE(at + 1)
  }
  return values
}

/** The vectors of an archive or scp, one at a time. */
export function* kaldiIntVectors(file: string): Generator<IntVector, void> {
  if (detectFormat(file) === 'kaldi-scp') {
    for (const { key, path, offset = 0 } of readScp(file).entries) {
      yield { key, values: readObjectAt(path, offset, readIntVector) }
    }
  } else {
    for (const { key, value } of archiveEntries(file, readIntVector)) yield { key, values: value }
  }
}
