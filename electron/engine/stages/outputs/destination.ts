// Where write mode puts its matrices.
import fs from 'node:fs'
import path from 'node:path'
import { writeHtkFeatures } from '../../formats/htk/features.ts'
import { isFile, resolveListedPath, safeFileName, withoutExtension } from '../../formats/io/paths.ts'
import { readLines } from '../../formats/io/text.ts'
import { uniqueKeys } from '../../formats/keys.ts'
import { kaldiArchiveWriter, matrixFolderWriter, type MatrixWriter } from '../../formats/matrix-writer.ts'
import { writeNpyMatrix } from '../../formats/npy.ts'
import type { Corpus } from '../../corpus/corpus.ts'
import { inputConfigsOf } from '../../corpus/input-streams.ts'
import { InputError } from '../../schema/errors.ts'
import { type FrameClock, secondsPerFrame } from '../../schema/frame-clock.ts'

export const outputFormats = ['htk', 'kaldi', 'npy'] as const

export interface Destination {
  readonly format: (typeof outputFormats)[number]
  /** An archive for Kaldi, and a folder otherwise. With `outIsList`, a file whose line n is the path for utterance n. */
  readonly out: string
  readonly outIsList?: boolean
}

type ListedWriter = MatrixWriter & { readonly list: string }

export function openDestination(
  { format, out, outIsList }: Destination,
  corpus: Corpus,
  clock: FrameClock,
): ListedWriter {
  // HTK counts in units of 100 ns.
  const period = Math.round(secondsPerFrame(clock) * 1e7)
  if (outIsList) return listedFilesWriter(out, format, corpus, period)
  if (format === 'kaldi') {
    const list = `${out.endsWith('.scp') ? out : withoutExtension(out)}.scp`
    refuseToOverwrite([out, list], corpus)
    return { ...kaldiArchiveWriter(out, { scp: list }), list }
  }
  const list = path.join(out, 'outputs.scp')
  refuseToOverwrite(
    [list, ...corpus.utterances.map(({ key }) => path.join(out, `${safeFileName(key)}.${format}`))],
    corpus,
  )
  return { ...matrixFolderWriter(out, format, { scp: list, period }), list }
}

function listedFilesWriter(
  list: string,
  format: Destination['format'],
  corpus: Corpus,
  period: number,
): ListedWriter {
  if (format === 'kaldi')
    throw new InputError('A list of paths names one file an utterance. Write HTK or npy, or name an archive.')
  const requireUnique = uniqueKeys('path')
  const files = Array.from(readLines(list, { asWritten: true }), (line) => {
    const file = resolveListedPath(line.text, list, { folders: [process.cwd()] })
    requireUnique(file, line)
    return file
  })
  const listed = corpus.utterances.length + corpus.skipped.length
  if (files.length !== listed) {
    throw new InputError(
      `has ${files.length} paths for ${listed} utterances. Give one a line, in the features' order.`,
      { file: list },
    )
  }
  refuseToOverwrite(files, corpus)
  const fileOfKey = new Map(corpus.index.features[0].map(({ key, index }) => [key, files[index]]))
  return {
    list,
    add(key, matrix) {
      const file = fileOfKey.get(key) as string
      if (format === 'htk') writeHtkFeatures(file, matrix, { period })
      else writeNpyMatrix(file, matrix)
    },
    commit() {},
    discard() {},
  }
}

/** Features and outputs have the same names and formats, so writing beside the features could replace them. */
function refuseToOverwrite(files: readonly string[], { index, request }: Corpus): void {
  const existing = files.filter(isFile)
  if (existing.length === 0) return
  const read = new Set([
    ...inputConfigsOf(request).map(({ features }) => features),
    ...index.features.flat().map(({ store }) => store.file),
  ])
  const inputs = new Set(Array.from(read, (file) => fs.realpathSync(file)))
  const file = existing.find((candidate) => inputs.has(fs.realpathSync(candidate)))
  if (file)
    throw new InputError('is one of the inputs, and would be overwritten. Write somewhere else.', { file })
}
