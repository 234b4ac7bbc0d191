// Word lattices by key, wherever they are kept.
import fs from 'node:fs'
import path from 'node:path'
import { InputError } from '../schema/errors.ts'
import { archiveLatticeLoader, readToc } from './cntk/lattice-archive.ts'
import { readSlf, readSlfKey } from './htk/slf.ts'
import { readHead, withSource } from './io/bytes.ts'
import { extensionOf, isCutName, isFile, isFolder, keyOfFile, keyOfSafeFileName } from './io/paths.ts'
import { readLines } from './io/text.ts'
import { matchesWildcards, uniqueKeys } from './keys.ts'
import type { WordLattice } from './word-lattice.ts'

export interface LatticeEntry {
  readonly key: string
  readonly file: string
  /** Reads the lattice; nothing is kept between calls. */
  load(): WordLattice
}

function slfEntry(file: string): LatticeEntry {
  const name = keyOfFile(file)
  const whole = isCutName(name) ? readSlfKey(file) : undefined
  return { key: whole ?? keyOfSafeFileName(name), file, load: () => readSlf(file) }
}

function openFolder(folder: string): LatticeEntry[] {
  const names = fs.readdirSync(folder).filter((name) => ['.lat', '.slf'].includes(extensionOf(name)))
  // Unpacking may leave both x.lat and x.lat.gz.
  const present = new Set(names)
  const entries = names
    .filter((name) => !(/\.gz$/i.test(name) && present.has(name.slice(0, -3))))
    .sort()
    .map((name) => slfEntry(path.join(folder, name)))
  if (entries.length === 0) {
    throw new InputError('holds no .lat, .slf or .lat.gz files. Name a folder of lattices, or a toc.', {
      file: folder,
    })
  }
  return withUniqueKeys(entries)
}

function openToc(file: string, prefix?: string): LatticeEntry[] {
  const load = archiveLatticeLoader()
  return readToc(file, prefix).map((entry) => ({
    key: entry.key,
    file: entry.archive,
    load: () => load(entry),
  }))
}

/** The files that a path with `*` or `?` in its last part names. */
export function filesMatching(pattern: string): string[] {
  const folder = path.dirname(pattern)
  const names = isFolder(folder) ? fs.readdirSync(folder).sort() : []
  return names
    .filter((name) => matchesWildcards(path.basename(pattern), name))
    .map((name) => path.join(folder, name))
}

function withUniqueKeys(entries: LatticeEntry[]): LatticeEntry[] {
  const requireUnique = uniqueKeys()
  for (const entry of entries) requireUnique(entry.key, entry)
  return entries
}

/**
 * Opens a folder of SLF files, one SLF file, a CNTK toc, or a CNTK archive that has its toc beside it.
 * A name such as `*.toc` opens several as one.
 */
export function openWordLattices(location: string, prefix?: string): LatticeEntry[] {
  if (isFolder(location)) return openFolder(location)
  const matches = /[*?]/.test(location) && !isFile(location) ? filesMatching(location).filter(isFile) : []
  if (matches.length > 0) return withUniqueKeys(matches.flatMap((file) => openWordLattices(file, prefix)))
  if (withSource(location, (source) => readHead(source, 4).toString('latin1')) === 'LAT ') {
    if (isFile(`${location}.toc`)) return openToc(`${location}.toc`, prefix)
    throw new InputError('a lattice archive has no keys of its own. Name its .toc file.', { file: location })
  }
  const [first] = readLines(location)
  return !first || /\[\d+\]$/.test(first.text) ? openToc(location, prefix) : [slfEntry(location)]
}
