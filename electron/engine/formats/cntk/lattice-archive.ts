// CNTK lattice archives, in three files.
//   X:          lattice records, end to end
//   X.toc:      key=path[offset]; an empty path repeats the line before's
//   X.symlist:  a unit name a line, numbered from 0; then lines "alias name"
import path from 'node:path'
import { withSource } from '../io/bytes.ts'
import { listedPathResolver, splitAlias } from '../io/paths.ts'
import { expected, parseCount, readLines, splitFields } from '../io/text.ts'
import { uniqueKeys } from '../keys.ts'
import type { WordLattice } from '../word-lattice.ts'
import { decodeLatticeRecord } from './lattice-record.ts'

export interface TocEntry {
  readonly key: string
  /** Absolute. */
  readonly archive: string
  readonly offset: number
}

export interface Symlist {
  readonly names: readonly string[]
  /** Further names, each to the one in `names` that stands for it. */
  readonly aliases: ReadonlyMap<string, string>
}

/** Without a prefix, an archive is looked for in the toc's folder, then in the working folder. */
export function readToc(file: string, prefix?: string): TocEntry[] {
  const folder = path.dirname(path.resolve(file))
  const resolve = listedPathResolver(file, prefix ? { prefix } : { folders: [folder, process.cwd()] })
  const requireUnique = uniqueKeys()
  let archive: string | undefined
  return Array.from(readLines(file, { asWritten: true }), (line) => {
    const { text } = line
    const offset = /\[(\d+)\]$/.exec(text)
    const named = text.slice(0, offset?.index).trim()
    if (!offset || !named.includes('=', 1)) throw expected('key=archive[offset]', text, line)
    const [name, written] = named.endsWith('=') ? [named.slice(0, -1).trim(), ''] : splitAlias(named, resolve)
    if (written !== '') archive = resolve(written)
    if (archive === undefined) throw expected("the archive's path on the first line", text, line)
    const key = name.normalize('NFC')
    requireUnique(key, line)
    return { key, archive, offset: parseCount(offset[1], 'a byte offset', line, 2 ** 48 - 1) }
  })
}

export function readSymlist(file: string): Symlist {
  const names: string[] = []
  const aliases = new Map<string, string>()
  for (const line of readLines(file)) {
    const fields = splitFields(line.text)
    if (fields.length === 2) aliases.set(fields[0], fields[1])
    else if (fields.length === 1 && aliases.size === 0) names.push(fields[0])
    else throw expected('unit names, then lines "alias name"', line.text, line)
  }
  return { names, aliases }
}

/** Gives a loader of toc entries. Lattices of one archive share one `unitNames` array. */
export function archiveLatticeLoader(): (entry: TocEntry) => WordLattice {
  const unitNames = new Map<string, readonly string[]>()
  return ({ archive, offset }) =>
    withSource(archive, (source) => {
      const names = unitNames.get(archive) ?? readSymlist(`${archive}.symlist`).names
      unitNames.set(archive, names)
      return decodeLatticeRecord(source, offset, names)
    })
}
