// Applies what the user has mended in the inspector.
import { readText } from '../formats/io/text.ts'
import { type Correction, correctionOf, Corrections } from '../schema/run/corrections.ts'
import { InputError, messageOf } from '../schema/errors.ts'
import { countOf } from '../schema/quantities.ts'
import { moveBoundaries } from './labels/alignments.ts'
import type { Candidate } from './index/candidates.ts'
import { getRecord, type Pages, putRecord } from './index/page-store.ts'

export function readCorrections(file: string | undefined): readonly Correction[] {
  if (!file) return []
  const text = readText(file)
  const refuse = (why: string): InputError =>
    new InputError(`these are not corrections (${why}). Save them again from the inspector.`, { file })
  let document: unknown
  try {
    document = JSON.parse(text)
  } catch (error) {
    throw refuse(messageOf(error))
  }
  const { data, error } = Corrections.safeParse(document)
  if (error) throw refuse([...error.issues[0].path, error.issues[0].message].map(String).join(': '))
  return data.utterances
}

/** Returns notes. */
export function applyCorrections(
  candidates: readonly Candidate[],
  corrections: readonly Correction[],
  pages: Pages,
  frameSeconds: number,
): string[] {
  const byKey = new Map(corrections.map((correction) => [correction.key, correction]))
  let applied = 0
  for (const candidate of candidates) {
    const correction = correctionOf(byKey, candidate.key)
    if (!correction) continue
    if (byKey.has(candidate.key)) applied++
    if (correction.excluded) candidate.skip = { kind: 'excluded' }
    candidate.words = correction.words?.map((word) => word.normalize('NFC')) ?? candidate.words
    if (!correction.boundaries?.length || candidate.skip || candidate.alignments.length === 0) continue
    const moved = moveBoundaries(
      getRecord(pages, candidate.alignments[0]),
      correction.boundaries,
      frameSeconds,
    )
    if (moved) candidate.alignments[0] = putRecord(pages, moved)
    else candidate.skip = { kind: 'squeezedPhone' }
  }
  return corrections.length === 0
    ? []
    : [`${applied} of ${countOf(corrections.length, 'correction')} matched an utterance`]
}
