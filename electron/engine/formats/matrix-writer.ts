// Writes matrices one at a time, so that a corpus need not fit in memory.
import path from 'node:path'
import { type HtkWriteOptions, writeHtkFeatures } from './htk/features.ts'
import { safeFileName } from './io/paths.ts'
import { AtomicFile, writeFileAtomically } from './io/write.ts'
import { withoutSpaces } from './kaldi/basics.ts'
import { encodeKaldiMatrix, formatKaldiMatrix } from './kaldi/matrix.ts'
import type { Matrix } from './matrix.ts'
import { writeNpyMatrix } from './npy.ts'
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
      if (!scp) return
      const listed = ['...', ...path.relative(path.dirname(scp), file).split(path.sep)].join('/')
      lines.push(
        formatHtkScpLine(key, listed, matrix.rows > 0 ? { first: 0, last: matrix.rows - 1 } : undefined),
      )
    },
    commit() {
      if (scp) writeFileAtomically(scp, lines.join(''))
    },
    discard() {},
  }
}
