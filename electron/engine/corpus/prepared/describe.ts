// Joins what a corpus lists with what was found in its recordings.
import path from 'node:path'
import { quoted } from '../../formats/io/text.ts'
import type { FeatureConfig } from '../../schema/job/features.ts'
import { countOf, someOf } from '../../schema/quantities.ts'
import { explain } from '../../schema/skip-cause.ts'
import { isEmptyTranscript } from '../../text/transcript.ts'
import type { CorpusListing } from '../layouts/layout.ts'
import type { ArchiveOutcome } from './archive.ts'
import type { CopyKind } from './copies.ts'
import type { FeatureIndex, PreparedUtterance } from './feature-index.ts'
import { overlapFinder } from './overlap.ts'

/** Gives each copy a key that a list can hold. A user's own key is never taken by a copy, whatever it looks like. */
function keyMaker(sourceKeys: readonly string[]): (sourceKey: string, kind: CopyKind) => string {
  const taken = new Set(sourceKeys)
  return (sourceKey, { speed, degraded }) => {
    const prefix = (degraded ? `aug${degraded}-` : '') + (speed === 1 ? '' : `sp${speed}-`)
    let key = prefix + sourceKey.replace(/[\s\\=*?]/g, (mark) => encodeURIComponent(mark).replace('*', '%2A'))
    if (key === sourceKey) return key
    while (taken.has(key)) key += '~'
    taken.add(key)
    return key
  }
}

function rateNotes(outcomes: readonly ArchiveOutcome[], { sampleRate }: FeatureConfig): string[] {
  const rates = new Set(outcomes.flatMap((outcome) => ('sound' in outcome ? outcome.sound.sampleRate : [])))
  const others = [...rates].filter((rate) => rate !== sampleRate).sort((a, b) => a - b)
  if (others.length === 0) return []
  const advice =
    others[0] < sampleRate
      ? ' The upper filters get no sound from a lower rate; see features.sampleRate.'
      : ''
  return [`Recordings at ${others.join(', ')} Hz were resampled to ${sampleRate} Hz.${advice}`]
}

function emptyNotes(names: readonly string[]): string[] {
  if (names.length === 0) return []
  return [
    `An empty transcript over speech counts as none, in ${countOf(names.length, 'utterance')}: ${someOf(names)}. Write <sil> where nothing is said.`,
  ]
}

/** Leaves out the utterances whose sound is also in `heldOut`. */
export function describeArchive(
  listing: CorpusListing,
  outcomes: readonly ArchiveOutcome[],
  config: FeatureConfig,
  heldOut: readonly PreparedUtterance[],
): Pick<FeatureIndex, 'utterances' | 'skipped' | 'notes'> {
  const keyOf = keyMaker(listing.utterances.map(({ key }) => key))
  const findHeldOut = overlapFinder(heldOut)
  const utterances: PreparedUtterance[] = []
  const skipped = [...listing.skipped]
  const empty: string[] = []
  let frame = 0
  outcomes.forEach((outcome, at) => {
    const { key: sourceKey, words: typed, start = 0, ...source } = listing.utterances[at]
    if ('skip' in outcome)
      return void skipped.push({ key: sourceKey, words: typed, ...explain(outcome.skip) })
    const { seconds, digest, isSteady } = outcome.sound
    const isMissing = typed !== undefined && !isSteady && isEmptyTranscript(typed)
    if (isMissing) empty.push(`${quoted(sourceKey)} (${path.basename(source.file)})`)
    const shared = {
      ...source,
      sourceKey,
      start,
      end: start + seconds,
      digest,
      words: isMissing ? undefined : typed,
    }
    const heldOutKey = findHeldOut(shared)
    if (heldOutKey !== undefined)
      skipped.push({ key: sourceKey, ...explain({ kind: 'heldOut', heldOutKey }) })
    const cleanKeys = new Map<number, string>()
    for (const { frames, speed, degraded } of outcome.copies) {
      const key = keyOf(sourceKey, { speed, degraded })
      const twinOf = cleanKeys.get(speed)
      if (!degraded) cleanKeys.set(speed, key)
      if (heldOutKey === undefined)
        utterances.push({ key, ...shared, speed, twinOf, firstFrame: frame, frames })
      frame += frames
    }
  })
  return {
    utterances,
    skipped,
    notes: [...(listing.notes ?? []), ...rateNotes(outcomes, config), ...emptyNotes(empty)],
  }
}
