// Matrices by key, wherever they are kept: one npy, HTK or Kaldi matrix, an HTK or Kaldi list, a Kaldi archive,
// an npz archive, or a folder of npy files.
import fs from 'node:fs'
import path from 'node:path'
import { InputError, isUserError } from '../schema/errors.ts'
import { detectFormat, type FileFormat, formatDescriptions, formatOfSource } from './detect.ts'
import { htkFramesOf, type HtkHeader, htkHeaderOf } from './htk/features.ts'
import { withSource } from './io/bytes.ts'
import { isFolder, keyOfFile, keyOfSafeFileName, withForwardSlashes } from './io/paths.ts'
import { limits } from './io/limits.ts'
import { archiveEntries, readObjectAt } from './kaldi/archive.ts'
import { scanKaldiMatrix } from './kaldi/matrix.ts'
import type { Matrix, Span } from './matrix.ts'
import { matrixShapeOf, npyHeaderOf, npyMatrixOf } from './npy.ts'
import { readScp, type ScpEntry, type ScpOptions } from './scp.ts'
import { type ZipMember, zipMemberSource, zipMembersOf } from './io/zip.ts'

/** A stored matrix: a whole file, or one member of an archive. */
export type MatrixStore = { readonly file: string; readonly rows: number; readonly cols: number } & (
  | { readonly format: 'htk'; readonly header: HtkHeader }
  | { readonly format: 'kaldi'; readonly offset: number }
  | { readonly format: 'npy'; readonly member?: ZipMember }
)

/** Plain data, so it can be sent to a worker. */
export interface MatrixEntry {
  readonly key: string
  /** Its place in the list, from 0, counting unreadable entries too. */
  readonly index: number
  readonly frames: number
  readonly dim: number
  readonly store: MatrixStore
  /** Where in `store` it begins. */
  readonly firstRow: number
  readonly firstColumn: number
}

export interface UnreadableEntry {
  readonly key: string
  readonly index: number
  /** Names the list's line and the file. */
  readonly reason: string
}

export interface MatrixFile {
  readonly format: FileFormat
  readonly entries: readonly MatrixEntry[]
  /** Lines of a list whose file is missing or damaged, or whose range lies outside it. */
  readonly unreadable: readonly UnreadableEntry[]
}

function kaldiStore(file: string, offset: number): MatrixStore {
  const { rows, cols } = readObjectAt(file, offset, scanKaldiMatrix)
  return { file, rows, cols, format: 'kaldi', offset }
}

function loneStore(file: string): MatrixStore {
  return withSource(file, (source) => {
    const format = formatOfSource(source)
    if (format === 'npy') return { file, format, ...matrixShapeOf(npyHeaderOf(source).shape, file) }
    if (format === 'kaldi-matrix') return kaldiStore(file, 0)
    if (!['htk', 'unknown', 'empty'].includes(format) && source.size >= 12) throw notMatrices(file, format)
    const header = htkHeaderOf(source)
    return { file, rows: header.frames, cols: header.dim, format: 'htk', header }
  })
}

function notMatrices(file: string, format: FileFormat): InputError {
  if (format === 'torch') {
    return new InputError(
      'PyTorch saved this as a pickle, which cannot be opened without running code. Save each utterance with ' +
        'numpy.save(f"{key}.npy", logits.detach().float().cpu().numpy()), or all of them with numpy.savez, by key.',
      { file },
    )
  }
  const found = formatDescriptions[format]
  return new InputError(`expected features or scores as HTK, Kaldi or npy, but this is: ${found}.`, { file })
}

function entryOf(key: string, index: number, store: MatrixStore, listed?: ScpEntry): MatrixEntry {
  const lengthOf = (span: Span | undefined, size: number, what: string, slack: number): number => {
    if (!span) return size
    if (span.first < size && span.last < size + slack) return Math.min(span.last + 1, size) - span.first
    throw new InputError(
      `${what} [${span.first},${span.last}] were asked for, but there are ${size}. ` +
        'They count from 0 and the last is included; correct the range.',
      { file: store.file },
    )
  }
  // A header can promise any number of empty frames, or of values in no frame, without a byte to show for them.
  if (store.cols === 0 ? store.rows > 0 : store.rows === 0 && store.cols > limits.utteranceFrames) {
    throw new InputError(
      `the matrix is ${store.rows} by ${store.cols}, and holds no values. Make it again.`,
      { file: store.file },
    )
  }
  // Kaldi lets a range pass the end by a few rows, as segment times are rounded.
  const frames = lengthOf(listed?.rows, store.rows, 'frames', store.format === 'kaldi' ? 3 : 0)
  const dim = lengthOf(listed?.columns, store.cols, 'columns', 0)
  return {
    key,
    index,
    frames,
    dim,
    store,
    firstRow: listed?.rows?.first ?? 0,
    firstColumn: listed?.columns?.first ?? 0,
  }
}

function openList(file: string, options?: ScpOptions): MatrixFile {
  const { dialect, entries: lines } = readScp(file, options)
  const stores = new Map<string, MatrixStore>()
  const entries: MatrixEntry[] = []
  const unreadable: UnreadableEntry[] = []
  lines.forEach((listed, index) => {
    const { key, path: stored, offset, line } = listed
    try {
      const store =
        offset === undefined ? (stores.get(stored) ?? loneStore(stored)) : kaldiStore(stored, offset)
      if (offset === undefined) stores.set(stored, store)
      entries.push(entryOf(key, index, store, listed))
    } catch (error) {
      if (!isUserError(error)) throw error
      unreadable.push({ key, index, reason: `${file}:${line}: ${error.message}` })
    }
  })
  return { format: `${dialect}-scp`, entries, unreadable }
}

/** One damaged array leaves the others usable. */
function openArrays(
  format: FileFormat,
  arrays: readonly { name: string; open: () => MatrixStore }[],
): MatrixFile {
  const entries: MatrixEntry[] = []
  const unreadable: UnreadableEntry[] = []
  arrays.forEach(({ name, open }, index) => {
    const key = name.replace(/\.npy$/i, '').normalize('NFC')
    try {
      entries.push(entryOf(key, index, open()))
    } catch (error) {
      if (!isUserError(error)) throw error
      unreadable.push({ key, index, reason: error.message })
    }
  })
  return { format, entries, unreadable }
}

function openNpz(file: string): MatrixFile {
  return withSource(file, (source) => {
    const arrays = zipMembersOf(source).map((member) => ({
      name: member.name,
      open(): MatrixStore {
        const array = zipMemberSource(source, member)
        return { file, format: 'npy', member, ...matrixShapeOf(npyHeaderOf(array).shape, array.file) }
      },
    }))
    return openArrays('npz', arrays)
  })
}

/** Not those that `score --out` writes, which may lie beside the scores. */
const isArrayName = (name: string): boolean =>
  /(?<!\.gamma|\.path)\.(npy|pth?)$/i.test(name) && !/(^|[/\\])\./.test(name)

/** Whether most of the files that lie directly in a folder are arrays. */
export function isFolderOfArrays(folder: string): boolean {
  const names = isFolder(folder) ? fs.readdirSync(folder) : []
  return 2 * names.filter(isArrayName).length >= Math.max(1, names.length)
}

function openFolder(folder: string): MatrixFile {
  const names = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(isArrayName).sort()
  const npyNames = names.filter((name) => /\.npy$/i.test(name))
  if (names.length === 0)
    throw new InputError('holds no .npy files. Save one for each utterance, named by its key.', {
      file: folder,
    })
  if (npyNames.length === 0) throw notMatrices(path.join(folder, names[0]), 'torch')
  const arrays = npyNames.map((name) => ({
    name: keyOfSafeFileName(withForwardSlashes(name)),
    open: () => loneStore(path.join(folder, name)),
  }))
  return openArrays('npy', arrays)
}

/** Lists a file's matrices from their headers. The key of a lone matrix is its file's name less the extension. */
export function openMatrices(file: string, options?: ScpOptions): MatrixFile {
  if (isFolder(file)) return openFolder(file)
  const format = detectFormat(file)
  switch (format) {
    case 'npz':
      return openNpz(file)
    case 'htk':
    case 'npy':
    case 'kaldi-matrix':
    case 'unknown':
      return { format, entries: [entryOf(keyOfFile(file), 0, loneStore(file))], unreadable: [] }
    case 'kaldi-matrices': {
      const entries = Array.from(archiveEntries(file, scanKaldiMatrix), ({ key, offset, value }, index) =>
        entryOf(key, index, { file, rows: value.rows, cols: value.cols, format: 'kaldi', offset }),
      )
      return { format, entries, unreadable: [] }
    }
    // A list whose files are all missing, or need a prefix, looks like plain text.
    case 'htk-scp':
    case 'kaldi-scp':
    case 'label-list':
    case 'text':
      return openList(file, options)
    default:
      throw notMatrices(file, format)
  }
}

function readRows(store: MatrixStore, span: Span, into?: Float32Array): Matrix {
  const { file, rows, cols } = store
  const requireSameSize = <Sized extends Omit<Matrix, 'data'>>(found: Sized): Sized => {
    if (found.rows === rows && found.cols === cols) return found
    throw new InputError('the file has changed since it was opened. Start again.', { file })
  }
  switch (store.format) {
    case 'htk':
      return withSource(file, (source) => htkFramesOf(source, store.header, span, into))
    case 'kaldi':
      return readObjectAt(file, store.offset, (cursor) =>
        requireSameSize(scanKaldiMatrix(cursor)).read(span, into),
      )
    case 'npy': {
      const { member } = store
      const { data } = requireSameSize(
        withSource(file, (source) => npyMatrixOf(member ? zipMemberSource(source, member) : source)),
      )
      return {
        rows: span.last - span.first + 1,
        cols,
        data: data.subarray(span.first * cols, (span.last + 1) * cols),
      }
    }
  }
}

/**
 * Doubles stay doubles; all else is float32. To save a copy, pass `into` with frames * dim elements:
 * plain float32 is read straight into it, and the result's `data` is then `into` itself.
 */
export function loadMatrix(
  { store, frames, dim, firstRow, firstColumn }: MatrixEntry,
  into?: Float32Array,
): Matrix {
  if (frames === 0 || dim === 0) return { rows: frames, cols: dim, data: new Float32Array(0) }
  const stored = readRows(store, { first: firstRow, last: firstRow + frames - 1 }, into)
  if (dim === stored.cols) return stored
  const data = stored.data.slice(0, frames * dim)
  for (let row = 0, at = firstColumn; row < frames; row++, at += stored.cols) {
    data.set(stored.data.subarray(at, at + dim), row * dim)
  }
  return { rows: frames, cols: dim, data }
}
