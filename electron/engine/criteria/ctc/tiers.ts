import { greedyPath, type Spike, spikesOf, wordEndAfter } from '../../recognition/ctc-paths.ts'
import type { Segment, TierTrack } from '../../schema/view/tracks.ts'
import { wordStartMark } from '../../text/pieces.ts'
import { wordsOfLabels } from '../../text/tokens.ts'
import type { ScoredUtterance } from '../tracks/scored-utterance.ts'
import { meanMass, spanOf, tierOf, withDisputes, withMeanConfidence } from '../tracks/spans.ts'

/** A word is disputed once the model would freely choose fewer than this share of its labels. */
const leastAgreement = 0.5

/** Each label lasts until the next, unless it ends a word. */
function heldSegments(
  spikes: readonly Spike[],
  frames: number,
  { classes, clock, posteriors }: ScoredUtterance,
  endsWord: (index: number) => boolean,
): Segment[] {
  return spikes.map((spike, index) => {
    const next = spikes.at(index + 1)?.start ?? frames
    const end = endsWord(index) ? wordEndAfter(spike, next, clock) : next
    const span = spanOf(classes.names[spike.label], { start: spike.start, end }, clock)
    return { ...span, confidence: posteriors && meanMass(posteriors, [spike.label], spike) }
  })
}

function wordSegments(
  labels: readonly Segment[],
  words: readonly string[],
  wordOfLabel?: Int32Array,
): Segment[] {
  const groups: Segment[][] = []
  wordOfLabel?.forEach(
    (word, label) => word >= 0 && labels[label] && (groups[word] ??= []).push(labels[label]),
  )
  return groups.flatMap((group, word) => ({
    label: words[word],
    start: group[0].start,
    end: group[group.length - 1].end,
    disputed: group.filter(({ disputed }) => !disputed).length < leastAgreement * group.length,
  }))
}

/** The transcript where the best path puts it, over what the model would say if left free. */
export function ctcTiers(utterance: ScoredUtterance): { tiers: TierTrack[]; recognised?: string } {
  const { classes, supervision, words, path, posteriors } = utterance
  const { tokens } = classes
  if (!tokens) return { tiers: [] }
  const wordOfLabel = supervision?.target?.wordOfLabel
  const separator = tokens.separator === null ? undefined : classes.names[tokens.separator]
  const spoken = (segments: readonly Segment[]): Segment[] =>
    segments.filter(({ label }) => label !== separator && label !== wordStartMark)
  const level = tokens.unit === 'phones' || tokens.unit === 'words' ? 'phones' : 'letters'

  const freeSpikes = posteriors && spikesOf(greedyPath(posteriors), tokens.blank)
  const free = freeSpikes && heldSegments(freeSpikes, posteriors.rows, utterance, () => true)
  const endsWord = (index: number): boolean => !wordOfLabel || wordOfLabel[index] !== wordOfLabel[index + 1]
  const aligned =
    path && withDisputes(heldSegments(spikesOf(path, tokens.blank), path.length, utterance, endsWord), free)
  const alignedTiers = aligned && [
    tierOf('aligned', 'words', withMeanConfidence(wordSegments(aligned, words, wordOfLabel), aligned)),
    tierOf('aligned', level, spoken(aligned)),
  ]
  return {
    tiers: [
      ...(alignedTiers ?? []).filter(({ segments }) => segments.length > 0),
      // An empty one is itself a finding: the model says only blanks.
      ...(free ? [tierOf('recognised', level, spoken(withDisputes(free, aligned)))] : []),
    ],
    recognised:
      freeSpikes &&
      wordsOfLabels(
        freeSpikes.map(({ label }) => label),
        tokens,
      ).join(' '),
  }
}
