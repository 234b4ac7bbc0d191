// Writes what one set of recordings needs for an HMM stage, as ordinary files.
import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { writeFeatureList } from '../corpus/prepared/feature-index.ts'
import { formatMlf } from '../formats/htk/mlf.ts'
import { formatSlf } from '../formats/htk/slf.ts'
import { safeFileName } from '../formats/io/paths.ts'
import { AtomicFile, writeFileAtomically } from '../formats/io/write.ts'
import type { FloatMatrix } from '../formats/matrix.ts'
import type { WordLattice } from '../formats/word-lattice.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import { readRunFile } from '../runs/run-folder.ts'
import { align, mlfSegmentsOf, reasonIn } from '../recognition/alignment/align.ts'
import type { AlignableSet, ScoreSource } from './score-sources.ts'

const LeftOut = z.array(z.object({ key: z.string(), frames: z.int().optional(), reason: z.string() }))

export interface SupervisionFiles {
  /** The utterances that could be aligned. */
  readonly features: string
  readonly labels: string
  /** A folder of SLF files. */
  readonly lattices: string
  /** The others, with reasons. It is written last, so it also marks the work as done. */
  readonly leftOut: string
}

export function supervisionFilesIn(stageFolder: string, set: 'train' | 'dev'): SupervisionFiles {
  const named = (suffix: string): string => path.join(stageFolder, set + suffix)
  return {
    features: named('.scp'),
    labels: named('.mlf'),
    lattices: named('-lattices'),
    leftOut: named('-left-out.json'),
  }
}

export const isSupervised = (files: SupervisionFiles): boolean => fs.existsSync(files.leftOut)
export const readLeftOut = (files: SupervisionFiles): SkippedUtterance[] =>
  readRunFile(files.leftOut, LeftOut)

export interface SupervisionRequest {
  readonly set: AlignableSet
  readonly files: SupervisionFiles
  readonly scores: ScoreSource
  readonly classNames: readonly string[]
  readonly latticesOf?: (scores: readonly FloatMatrix[]) => (WordLattice | null)[]
  readonly threads: number
  readonly onProgress: (share: number) => void
}

/** Returns each utterance that was tried, with the reason if it failed. */
async function writeLabelsAndLattices(request: SupervisionRequest): Promise<Map<string, string | undefined>> {
  const { set, files, classNames, latticesOf, threads, onProgress } = request
  const failures = new Map<string, string | undefined>()
  fs.rmSync(files.lattices, { recursive: true, force: true })
  if (latticesOf) fs.mkdirSync(files.lattices, { recursive: true })
  const mlf = new AtomicFile(files.labels)
  try {
    mlf.write([...formatMlf([])].join(''))
    for await (const batch of request.scores(set)) {
      const lattices = latticesOf?.(batch.map(({ scores }) => scores))
      align(batch, threads).forEach((alignment, index) => {
        const { key } = batch[index]
        const lattice = lattices?.[index]
        if (alignment.status === 'skipped') return failures.set(key, alignment.reason)
        if (lattice === null) return failures.set(key, 'has no lattice: no path in the beam reached its end')
        const [, entry] = formatMlf([{ key, timed: true, segments: mlfSegmentsOf(alignment, classNames) }])
        mlf.write(entry)
        if (lattice)
          fs.writeFileSync(path.join(files.lattices, `${safeFileName(key)}.lat`), formatSlf(lattice, key))
        return failures.set(key, undefined)
      })
      onProgress(failures.size / set.prepared.utterances.length)
    }
    mlf.commit()
  } finally {
    mlf.discard()
  }
  return failures
}

export async function supervise(request: SupervisionRequest): Promise<void> {
  const { set, files } = request
  const failures = await writeLabelsAndLattices(request)
  const leftOut = set.prepared.utterances.flatMap(({ key, frames }) => {
    const reason = failures.has(key)
      ? failures.get(key)
      : (reasonIn(set.graphOf(key)) ?? 'could not be scored')
    return reason === undefined ? [] : { key, frames, reason }
  })
  const lost = new Set(leftOut.map(({ key }) => key))
  writeFeatureList(files.features, set.prepared, (key) => !lost.has(key))
  writeFileAtomically(files.leftOut, JSON.stringify(leftOut))
}
