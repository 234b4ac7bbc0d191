import type { Evidence, Span } from '../../schema/view/evidence.ts'
import type { Segment, Tier } from '../../schema/view/inspection.ts'
import {
  bestClasses,
  type FrameRun,
  meanMass,
  runsOf,
  spanOf,
  withDisputes,
  withMeanConfidence,
} from './spans.ts'

/** CTC marks a label with a spike, so a label is drawn on over the blanks that follow it; at a word's end, this long. */
const finalHoldSeconds = 0.12

/** A word is disputed once the model would freely choose fewer than this share of its labels. */
const leastAgreement = 0.5

function labelRuns(path: ArrayLike<number>, blank: number | undefined): FrameRun[] {
  return runsOf(path).filter(({ value }) => value !== blank)
}

function heldSegments(
  runs: readonly FrameRun[],
  evidence: Evidence,
  frames: number,
  endsWord: (index: number) => boolean,
): Segment[] {
  const { classes, frameSeconds, posteriors } = evidence
  const hold = Math.round(finalHoldSeconds / frameSeconds)
  return runs.map((run, index) => {
    const next = runs[index + 1]?.start ?? frames
    const end = endsWord(index) ? Math.min(next, Math.max(run.end, run.start + hold)) : next
    const span = spanOf(classes.names[run.value], { start: run.start, end }, frameSeconds)
    return { ...span, confidence: posteriors && meanMass(posteriors, [run.value], run) }
  })
}

/** Whether the targets spell the words, as characters or word pieces do and phones do not. */
function spellsWords({
  reference: { words, targets = new Int32Array(), wordOfTarget },
  classes,
}: Evidence): boolean {
  const bare = (text: string): string => text.replaceAll('▁', '').normalize('NFC').toLowerCase()
  const spelt = Array.from(targets, (target, index) =>
    wordOfTarget?.[index] === -1 ? '' : classes.names[target],
  )
  return words.length > 0 && targets.length > words.length && bare(spelt.join('')) === bare(words.join(''))
}

function wordSegments(labels: readonly Segment[], { words, wordOfTarget }: Evidence['reference']): Segment[] {
  const groups: Segment[][] = []
  wordOfTarget?.forEach(
    (word, target) => word >= 0 && labels[target] && (groups[word] ??= []).push(labels[target]),
  )
  return groups.flatMap((group, word) => ({
    label: words[word],
    start: group[0].start,
    end: group[group.length - 1].end,
    disputed: group.filter(({ disputed }) => !disputed).length < leastAgreement * group.length,
  }))
}

export interface Tiers {
  readonly tiers: Tier[]
  readonly recognised?: string
}

const separatorNames = new Set(['|', '<space>', ' ', '▁'])

/** The transcript where `path` puts it, over what the model would say if left free. */
export function ctcTiers(evidence: Evidence, path: Int32Array | undefined): Tiers {
  const { classes, reference, posteriors } = evidence
  const { targets = new Int32Array(), wordOfTarget } = reference
  const separators = new Set([
    ...Array.from(targets)
      .filter((_, index) => wordOfTarget?.[index] === -1)
      .map((target) => classes.names[target]),
    ...separatorNames,
  ])
  const isSpoken = ({ label }: Span): boolean => !separators.has(label)
  const isSpelt = spellsWords(evidence)
  const level = isSpelt ? 'letters' : 'phones'

  const free =
    posteriors &&
    heldSegments(labelRuns(bestClasses(posteriors), classes.blank), evidence, posteriors.rows, () => true)
  const endsWord = (index: number): boolean =>
    !wordOfTarget || wordOfTarget[index] !== wordOfTarget[index + 1]
  const aligned = path
    ? withDisputes(heldSegments(labelRuns(path, classes.blank), evidence, path.length, endsWord), free)
    : []
  const tiers: Tier[] = [
    {
      source: 'aligned',
      level: 'words',
      segments: withMeanConfidence(wordSegments(aligned, reference), aligned),
    },
    { source: 'aligned', level, segments: aligned.filter(isSpoken) },
  ]
  if (free)
    tiers.push({
      source: 'recognised',
      level,
      segments: withDisputes(free, path && aligned).filter(isSpoken),
    })
  const pieces = free?.map((segment) => (isSpoken(segment) ? segment.label.replace('▁', ' ') : ' '))
  return {
    // An empty "recognised" tier is itself a finding: the model says only blanks.
    tiers: tiers.filter(({ source, segments }) => segments.length > 0 || source === 'recognised'),
    recognised: pieces
      ?.join(isSpelt ? '' : ' ')
      .replace(/ +/g, ' ')
      .trim(),
  }
}
