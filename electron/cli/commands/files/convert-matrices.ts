import path from 'node:path'
import { writeHtkFeatures } from '../../../engine/formats/htk/features.ts'
import { requireRoom } from '../../../engine/formats/io/bytes.ts'
import { checkOutputs } from '../../../engine/formats/io/guard.ts'
import { extensionOf, safeFileName, withoutExtension } from '../../../engine/formats/io/paths.ts'
import { writeFileAtomically } from '../../../engine/formats/io/write.ts'
import { encodeKaldiMatrix, formatKaldiMatrix } from '../../../engine/formats/kaldi/matrix.ts'
import type { Matrix } from '../../../engine/formats/matrix.ts'
import { loadMatrix, type MatrixEntry, openMatrices } from '../../../engine/formats/matrix-files.ts'
import {
  joinedMatrixWriter,
  kaldiArchiveWriter,
  matrixFolderWriter,
  type MatrixWriter,
} from '../../../engine/formats/matrix-writer.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import {
  type Conversion,
  type ConvertOptions,
  namesFolder,
  outputFormatOf,
  requireOne,
  selectByKey,
} from './conversion.ts'

const formats = ['htk', 'kaldi', 'kaldi-text', 'npy'] as const

interface Output {
  readonly writer: MatrixWriter
  readonly written: string[]
}

/** Frames are stacked oldest first; the first and last are repeated beyond the ends. */
function loadStacked(entry: MatrixEntry, { context = 0, double }: ConvertOptions): Matrix {
  const Values = double ? Float64Array : Float32Array
  const width = 2 * context + 1
  requireRoom(
    entry.store.file,
    entry.frames * entry.dim * width * Values.BYTES_PER_ELEMENT,
    'one stacked utterance',
  )
  const { rows, cols, data } = loadMatrix(entry)
  if (context === 0 && data instanceof Values) return { rows, cols, data }
  const stacked = new Values(data.length * width)
  for (let slot = 0; slot < rows * width; slot++) {
    const row = Math.max(0, Math.min(rows - 1, Math.floor(slot / width) + (slot % width) - context))
    stacked.set(data.subarray(row * cols, (row + 1) * cols), slot * cols)
  }
  return { rows, cols: cols * width, data: stacked }
}

function loneOutput(file: string, write: (matrix: Matrix) => void): Output {
  return { writer: { add: (_, matrix) => write(matrix), commit() {}, discard() {} }, written: [file] }
}

function kaldiOutput(output: string, count: number, text: boolean): Output {
  if (extensionOf(output) === '.mat') {
    requireOne(count, output)
    return loneOutput(output, (matrix) =>
      writeFileAtomically(output, text ? formatKaldiMatrix(matrix) : encodeKaldiMatrix(matrix)),
    )
  }
  const scp = namesFolder(output)
    ? path.join(output, 'feats.scp')
    : extensionOf(output) === '.scp'
      ? output
      : undefined
  const archive = scp ? `${withoutExtension(scp)}.ark` : output
  return { writer: kaldiArchiveWriter(archive, { scp, text }), written: scp ? [archive, scp] : [archive] }
}

function htkOutput(
  output: string,
  entries: readonly MatrixEntry[],
  size: Omit<Matrix, 'data'>,
  options: ConvertOptions,
): Output {
  const { store } = entries[0]
  const header = store.format === 'htk' ? store.header : undefined
  const keepsKind =
    header &&
    !options.context &&
    (header.compressed || header.valueBytes === 4) &&
    !header.kind.startsWith('USER')
  const settings = {
    period: header?.period,
    kindCode: keepsKind ? header.kindCode : undefined,
    compressed: options.compress,
  }
  if (namesFolder(output)) {
    const scp = path.join(output, 'feats.scp')
    return { writer: matrixFolderWriter(output, 'htk', { ...settings, scp }), written: [output, scp] }
  }
  const namesList = extensionOf(output) === '.scp'
  if (entries.length === 1 && !namesList)
    return loneOutput(output, (matrix) => writeHtkFeatures(output, matrix, settings))
  if (options.compress)
    throw new InputError('an archive cannot be compressed. Name a folder instead.', { file: output })
  const [archive, scp] = namesList ? [`${withoutExtension(output)}.htk`, output] : [output, `${output}.scp`]
  return {
    writer: joinedMatrixWriter(archive, 'htk', { ...settings, ...size, scp }),
    written: [archive, scp],
  }
}

function npyOutput(output: string, size: Omit<Matrix, 'data'>, { double }: ConvertOptions): Output {
  const writer = namesFolder(output)
    ? matrixFolderWriter(output, 'npy')
    : joinedMatrixWriter(output, double ? 'f8' : 'f4', size)
  return { writer, written: [output] }
}

export function convertMatrices(input: string, output: string, options: ConvertOptions): Conversion {
  const opened = openMatrices(input)
  const unreadable = opened.unreadable.find(({ key }) => key === (options.key ?? key))
  if (unreadable) throw new InputError(unreadable.reason)
  const entries = selectByKey(opened.entries, input, options.key)
  const format = outputFormatOf(output, options, 'matrices', formats)
  const rows = entries.reduce((total, { frames }) => total + frames, 0)
  const cols = (entries.find(({ frames }) => frames > 0) ?? entries[0]).dim * (2 * (options.context ?? 0) + 1)
  const { writer, written } =
    format === 'htk'
      ? htkOutput(output, entries, { rows, cols }, options)
      : format === 'npy'
        ? npyOutput(output, { rows, cols }, options)
        : kaldiOutput(output, entries.length, format === 'kaldi-text')
  try {
    const ownFiles =
      format.startsWith('kaldi') || !namesFolder(output)
        ? []
        : entries.map(({ key }) => path.join(output, `${safeFileName(key)}.${format}`))
    checkOutputs([...written.filter((file) => !namesFolder(output) || file !== output), ...ownFiles])
    for (const entry of entries) writer.add(entry.key, loadStacked(entry, options))
    writer.commit()
  } finally {
    writer.discard()
  }
  return { format, utterances: entries.length, frames: rows, dim: cols, written }
}
