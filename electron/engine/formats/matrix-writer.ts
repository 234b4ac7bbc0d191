// Writes matrices one at a time, so that a corpus need not fit in memory.
import path from 'node:path'
import { InputError } from '../schema/errors.ts'
import { encodeHtkFrames, encodeHtkHeader, type HtkWriteOptions, writeHtkFeatures } from './htk/features.ts'
import { bytesOf } from './io/bytes.ts'
import { checkOutputs } from './io/guard.ts'
import { safeFileName } from './io/paths.ts'
import { AtomicFile, writeFileAtomically } from './io/write.ts'
import { withoutSpaces } from './kaldi/basics.ts'
import { encodeKaldiMatrix, formatKaldiMatrix } from './kaldi/matrix.ts'
import type { Matrix } from './matrix.ts'
import { encodeNpyHeader, writeNpyMatrix } from './npy.ts'
import { formatHtkScpLine } from './scp.ts'

export interface MatrixWriter {
  add(key: string, matrix: Matrix): void
  /** Makes the output appear under its name. */
  commit(): void
  /** Does nothing after `commit`, so it suits a `finally`. */
  discard(): void
}

export interface KaldiWriteOptions {
  /** Also write this list, with the archive's absolute path. */
  readonly scp?: string
  readonly text?: boolean
}

export function kaldiArchiveWriter(file: string, { scp, text }: KaldiWriteOptions = {}): MatrixWriter {
  if (scp) checkOutputs([scp])
  const archive = new AtomicFile(file)
  const lines: string[] = []
  return {
    add(key, matrix) {
      archive.write(`${withoutSpaces(key)} `)
      lines.push(`${withoutSpaces(key)} ${path.resolve(file)}:${archive.size}\n`)
      archive.write(text ? formatKaldiMatrix(matrix) : encodeKaldiMatrix(matrix))
    },
    commit() {
      archive.commit()
      if (scp) writeFileAtomically(scp, lines.join(''))
    },
    discard: () => archive.discard(),
  }
}

/** Paths start from the list's folder, so the two can be moved together. An empty matrix has no range, so no line. */
function htkListLine(scp: string, key: string, file: string, first: number, rows: number): string {
  const listed = ['...', ...path.relative(path.dirname(scp), file).split(path.sep)].join('/')
  return rows === 0 ? '' : formatHtkScpLine(key, listed, { first, last: first + rows - 1 })
}

export interface FolderWriteOptions extends HtkWriteOptions {
  /** Also write this HTK list of the files. */
  readonly scp?: string
}

/** Writes `<key>.htk` or `<key>.npy` into a folder. Each file appears as it is added. */
export function matrixFolderWriter(
  folder: string,
  format: 'htk' | 'npy',
  options: FolderWriteOptions = {},
): MatrixWriter {
  const { scp } = options
  const lines: string[] = []
  return {
    add(key, matrix) {
      const file = path.join(folder, `${safeFileName(key)}.${format}`)
      if (format === 'htk') writeHtkFeatures(file, matrix, options)
      else writeNpyMatrix(file, matrix)
      if (scp) lines.push(htkListLine(scp, key, file, 0, matrix.rows))
    },
    commit() {
      if (scp) writeFileAtomically(scp, lines.join(''))
    },
    discard() {},
  }
}

export interface JoinedWriteOptions extends Pick<FolderWriteOptions, 'scp' | 'period' | 'kindCode'> {
  /** Of all the matrices together: the header comes first. */
  readonly rows: number
  readonly cols: number
}

/** Puts matrices end to end as one: an HTK archive, or an npy array of floats or doubles. */
export function joinedMatrixWriter(
  file: string,
  format: 'htk' | 'f4' | 'f8',
  options: JoinedWriteOptions,
): MatrixWriter {
  const { rows, cols, scp, period, kindCode } = options
  const header =
    format === 'htk'
      ? encodeHtkHeader(rows, cols, { period, kindCode })
      : encodeNpyHeader([rows, cols], format)
  const output = new AtomicFile(file)
  output.write(header)
  const lines: string[] = []
  let written = 0
  return {
    add(key, { rows: frames, cols: dim, data }) {
      if (frames > 0 && dim !== cols) {
        throw new InputError(
          `${JSON.stringify(key)} has ${dim} values a frame, not ${cols}, so it cannot be joined. Write a Kaldi archive.`,
        )
      }
      if (format === 'htk') output.write(encodeHtkFrames(data))
      else output.write(bytesOf(format === 'f4' ? new Float32Array(data) : new Float64Array(data)))
      if (scp) lines.push(htkListLine(scp, key, file, written, frames))
      written += frames
    },
    commit() {
      if (written !== rows) throw new RangeError(`${file} was promised ${rows} rows and given ${written}.`)
      output.commit()
      if (scp) writeFileAtomically(scp, lines.join(''))
    },
    discard: () => output.discard(),
  }
}
