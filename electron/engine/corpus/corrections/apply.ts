// Lays the user's corrections over a corpus while it is being opened.
import { countOf } from '../../schema/quantities.ts'
import type { Correction } from '../../schema/run/corrections.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'
import type { CorpusRequest } from '../corpus-types.ts'
import type { Candidate } from '../index/candidates.ts'
import { getRecord, type Pages, putRecord } from '../index/page-store.ts'
import { correctionFinder, readCorrections } from './file.ts'
import { labelClockOf, type LabelNames, pinnedRecord } from './pins.ts'

/** Why a correction alone leaves its utterance out. An emptied transcript is likelier a slip than a wish for silence. */
export function skipCauseIn(correction: Correction | undefined): SkipCause | undefined {
  if (correction?.excluded) return { kind: 'excluded' }
  return correction?.words?.length === 0 ? { kind: 'emptiedTranscript' } : undefined
}

/** Returns notes. */
export function applyCorrections(
  candidates: readonly Candidate[],
  request: CorpusRequest,
  pages: Pages,
  names: LabelNames,
): string[] {
  const corrections = readCorrections(request.corpus.corrections).filter(
    ({ set }) => set === (request.set ?? 'train'),
  )
  const correctionOf = correctionFinder(corrections)
  const matched = new Set<Correction>()
  for (const candidate of candidates) {
    const correction = correctionOf(candidate.id)
    if (!correction) continue
    matched.add(correction)
    candidate.skip = skipCauseIn(correction) ?? candidate.skip
    candidate.words = correction.words?.map((word) => word.normalize('NFC')) ?? candidate.words
    if (!correction.boundaries?.length || candidate.skip || candidate.alignments.length === 0) continue
    const clock = labelClockOf(request.reader, candidate.id)
    const pinned = pinnedRecord(
      getRecord(pages, candidate.alignments[0]),
      correction.boundaries,
      clock,
      names,
    )
    if ('reason' in pinned) candidate.skip = pinned.cause
    else candidate.alignments[0] = putRecord(pages, pinned)
  }
  return corrections.length === 0
    ? []
    : [`${matched.size} of ${countOf(corrections.length, 'correction')} matched an utterance`]
}
