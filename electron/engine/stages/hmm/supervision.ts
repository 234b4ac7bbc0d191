// Writes what one set of recordings needs for an HMM stage, as ordinary files.
import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { writeFeatureList } from '../../corpus/prepared/feature-index.ts'
import { formatMlf } from '../../formats/htk/mlf.ts'
import { formatSlf } from '../../formats/htk/slf.ts'
import { safeFileName } from '../../formats/io/paths.ts'
import { AtomicFile, writeFileAtomically } from '../../formats/io/write.ts'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import { type Alignment, mlfSegmentsOf } from '../../recognition/alignment/align.ts'
import { readRunFile } from '../../runs/run-folder.ts'
import { explain, type Explained } from '../../schema/skip-cause.ts'
import type { AlignableSet } from './alignable.ts'
import type { LatticeMaker } from './lattices.ts'
import type { AlignmentSource } from './sources.ts'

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
  readonly source: AlignmentSource
  readonly inStageClasses: (alignment: Alignment) => Alignment
  readonly classNames: readonly string[]
  readonly latticesOf?: LatticeMaker
  readonly onProgress: (share: number) => void
}

/** Returns each utterance that was tried, with the reason if it failed. */
async function writeLabelsAndLattices(request: SupervisionRequest): Promise<Map<string, Explained | null>> {
  const { set, files, source, inStageClasses, classNames, latticesOf, onProgress } = request
  const failures = new Map<string, Explained | null>()
  fs.rmSync(files.lattices, { recursive: true, force: true })
  // A degraded copy learns the labels of its clean twin, which is aligned better. Lattices need its own scores.
  const twinsOf = new Map(set.utterances.map(({ key }): [string, string[]] => [key, []]))
  const toAlign = set.utterances.filter(({ key, twinOf }) => {
    const twins = latticesOf || twinOf === undefined ? undefined : twinsOf.get(twinOf)
    twins?.push(key)
    return !twins
  })
  const mlf = new AtomicFile(files.labels)
  try {
    mlf.write([...formatMlf([])].join(''))
    for await (const batch of source.align(set, toAlign)) {
      const lattices = latticesOf?.(batch.flatMap(({ scores }) => scores ?? []))
      for (const [index, { utterance, alignment }] of batch.entries()) {
        const keys = [utterance.key, ...(twinsOf.get(utterance.key) ?? [])]
        const lattice = lattices?.[index]
        if (alignment.status === 'skipped' || lattice === null) {
          for (const key of keys)
            failures.set(key, alignment.status === 'skipped' ? alignment : explain({ kind: 'searchDied' }))
          continue
        }
        const segments = mlfSegmentsOf(inStageClasses(alignment), classNames)
        for (const key of keys) {
          const [, entry] = formatMlf([{ key, timed: true, segments }])
          mlf.write(entry)
          if (lattice)
            writeFileAtomically(
              path.join(files.lattices, `${safeFileName(key)}.lat`),
              formatSlf(lattice, key),
            )
          failures.set(key, null)
        }
      }
      onProgress(failures.size / set.utterances.length)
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
  const failed = set.utterances.flatMap(({ key, frames }) => {
    const failure = failures.get(key)
    return failure === null ? [] : { key, frames, reason: (failure ?? explain({ kind: 'notScored' })).reason }
  })
  writeFeatureList(files.features, set.prepared, (key) => failures.get(key) === null)
  writeFileAtomically(files.leftOut, JSON.stringify([...set.unalignable, ...failed]))
}
