// Keeps ready-made features that are held out from being trained on. Recordings are compared when they are prepared.
import { bytesOf } from '../../formats/io/bytes.ts'
import { loadMatrix, type MatrixEntry, openMatrices } from '../../formats/matrix-files.ts'
import type { CorpusRequest } from '../corpus-types.ts'
import type { Candidate } from './candidates.ts'

function placeOf({ store, firstRow, frames }: MatrixEntry): string {
  return JSON.stringify([store.file, 'offset' in store ? store.offset : 0, firstRow, frames])
}

function haveSameValues(a: MatrixEntry, b: MatrixEntry): boolean {
  return a.frames === b.frames && bytesOf(loadMatrix(a).data).equals(bytesOf(loadMatrix(b).data))
}

/** Skips each candidate that lies where a held-out one does, or has the key and the values of one. */
export function skipHeldOut(candidates: readonly Candidate[], { corpus, set }: CorpusRequest): void {
  if (set === 'dev' || !corpus.devFeatures || corpus.train || corpus.allowOverlap) return
  const { entries } = openMatrices(corpus.devFeatures, { prefix: corpus.featurePrefix })
  const byPlace = new Map(entries.map((entry) => [placeOf(entry), entry]))
  const byKey = new Map(entries.map((entry) => [entry.key, entry]))
  for (const candidate of candidates) {
    if (candidate.skip) continue
    const [own] = candidate.features
    const namesake = byKey.get(candidate.key)
    const twin =
      byPlace.get(placeOf(own)) ?? (namesake && haveSameValues(own, namesake) ? namesake : undefined)
    if (twin) candidate.skip = { kind: 'heldOut', heldOutKey: twin.key }
  }
}
