// A Kaldi archive is a run of entries: a key, one space, an object. Nothing says what the object is, or how long.
import { openSource, withSource } from '../io/bytes.ts'
import { ByteCursor } from '../io/cursor.ts'
import { asByteText } from '../io/text.ts'
import { detectFormat } from '../detect.ts'
import { uniqueKeys } from '../keys.ts'
import { readScp } from '../scp.ts'
import { readToken, skipSpaces, unexpected } from './basics.ts'

export interface ArchiveEntry<Value> {
  readonly key: string
  readonly file: string
  /** Of the object, as an scp gives it. */
  readonly offset: number
  readonly value: Value
}

/** Reads, or skips, the object at the cursor. */
export type ReadObject<Value> = (cursor: ByteCursor) => Value

export function* archiveEntries<Value>(
  file: string,
  read: ReadObject<Value>,
): Generator<ArchiveEntry<Value>, void> {
  const source = openSource(file)
  try {
    const cursor = new ByteCursor(asByteText(source).source)
    const requireUnique = uniqueKeys()
    if (cursor.peek(3) === '\xef\xbb\xbf') cursor.skip(3)
    for (skipSpaces(cursor); cursor.remaining > 0; skipSpaces(cursor)) {
      const start = cursor.offset
      const key = readToken(cursor)
      if (key.includes('\0')) throw unexpected(cursor, "an archive entry's key", key, start)
      requireUnique(key, { file, offset: start })
      const { offset } = cursor
      yield { key, file, offset, value: read(cursor) }
    }
  } finally {
    source.close()
  }
}

export function readObjectAt<Value>(file: string, offset: number, read: ReadObject<Value>): Value {
  return withSource(file, (source) => {
    const cursor = new ByteCursor(asByteText(source).source, offset)
    if (offset === 0 && cursor.peek(3) === '\xef\xbb\xbf') cursor.skip(3)
    return read(cursor)
  })
}

/** Where each object of an archive, or of an scp that points into archives, lies. */
export function locateObjects(file: string, skip: ReadObject<unknown>): Omit<ArchiveEntry<never>, 'value'>[] {
  if (detectFormat(file) === 'kaldi-scp') {
    return readScp(file).entries.map(({ key, path, offset = 0 }) => ({ key, file: path, offset }))
  }
  return Array.from(archiveEntries(file, skip), ({ key, offset }) => ({ key, file, offset }))
}
