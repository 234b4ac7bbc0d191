// Recordings with a TextGrid beside them, as the Montreal aligner takes long ones: a tier a speaker, and an interval an
// utterance. A recording that also has a .txt or .lab takes that, since its TextGrid is then likely an alignment.
import path from 'node:path'
import type { Interval } from '../../../formats/intervals.ts'
import { extensionOf } from '../../../formats/io/paths.ts'
import { quoted, splitWords } from '../../../formats/io/text.ts'
import { formatTextGrid, readTextGrid, type TextGrid, type Tier } from '../../../formats/textgrid.ts'
import { someOf } from '../../../schema/quantities.ts'
import { explain } from '../../../schema/skip-cause.ts'
import { readWords } from '../../../text/transcript.ts'
import type { CorpusEdits, CorpusLayout, SpokenUtterance } from '../layout.ts'
import { plain } from './plain.ts'
import { recordingStemFinder, stemOf } from './tree.ts'

const wordTier = /(^|\s*-\s*|\s+)words?$/i
const otherTier = /(^|[-\s])(phones?|phonemes?|syllables?|notes?|comments?)$/i
/** In a tier of single words, a pause this long ends an utterance. Each is given a little of the pauses around it. */
const turnGapSeconds = 1
const turnMarginSeconds = 0.25

interface Turn {
  readonly utterance: SpokenUtterance
  /** Those that hold its words. */
  readonly intervals: readonly Interval[]
}

const saidIn = ({ intervals }: Tier): Interval[] => intervals.filter(({ text }) => readWords(text).length > 0)
const isOfWords = (tier: Tier): boolean =>
  wordTier.test(tier.name) && saidIn(tier).every(({ text }) => splitWords(text).length === 1)

/** Tiers of utterances or, failing those, of words. */
function speakersOf({ tiers }: TextGrid): Tier[] {
  const spoken = tiers.filter((tier) => !tier.points && !otherTier.test(tier.name) && saidIn(tier).length > 0)
  return spoken.every(isOfWords) ? spoken : spoken.filter((tier) => !isOfWords(tier))
}

function turnsOf(whole: SpokenUtterance, textGrid: string, grid: TextGrid): Turn[] {
  const speakers = speakersOf(grid)
  return speakers.flatMap((tier, place) => {
    const ofWords = isOfWords(tier)
    const groups: Interval[][] = []
    for (const interval of saidIn(tier)) {
      const last = groups.at(-1)
      if (ofWords && last && interval.start - last[last.length - 1].end < turnGapSeconds) last.push(interval)
      else groups.push([interval])
    }
    const name = (ofWords && tier.name.replace(wordTier, '')) || tier.name
    const isRepeated = speakers.findIndex((other) => other.name === tier.name) !== place
    const label = isRepeated ? `${name}${place + 1}` : name
    const margin = ofWords ? turnMarginSeconds : 0
    return groups.map((intervals, number) => ({
      intervals,
      utterance: {
        ...whole,
        key: `${whole.key}-${label}-${number + 1}`,
        // Tiers are often called "A" and "B" in every file, so a name means one voice only within its recording.
        speaker: `${whole.recording}-${label}`,
        start: Math.max(0, intervals[0].start - margin),
        end: intervals[intervals.length - 1].end + margin,
        words: intervals.flatMap(({ text }) => splitWords(text)),
        textGrid,
        tier: label,
      },
    }))
  })
}

/** An utterance that is left out becomes a pause. */
function editedGrid(grid: TextGrid, turns: readonly Turn[], edits: CorpusEdits): string {
  const changed = new Map<Interval, Interval[]>()
  for (const { utterance, intervals } of turns) {
    const typed = edits.get(utterance.key)
    if (typed === undefined) continue
    for (const interval of intervals) changed.set(interval, [])
    changed.set(intervals[0], [
      { ...intervals[0], end: intervals[intervals.length - 1].end, text: typed ?? '' },
    ])
  }
  const editedTier = (tier: Tier): Tier => {
    const own = tier.intervals.flatMap((interval) => changed.get(interval) ?? [])
    const isCovered = ({ start }: Interval): boolean =>
      own.some((span) => span.start < start && start < span.end)
    return {
      ...tier,
      intervals: tier.intervals.flatMap(
        (interval) => changed.get(interval) ?? (isCovered(interval) ? [] : interval),
      ),
    }
  }
  return formatTextGrid({ ...grid, tiers: grid.tiers.map(editedTier) })
}

export const textGrids: CorpusLayout = (place) => {
  const names = place.manifest ? [] : place.files().filter((name) => extensionOf(name) === '.textgrid')
  if (names.length === 0) return undefined
  const beside = plain(place)
  const recordingOf = recordingStemFinder(place)
  const unheard = new Map<string, string>()
  for (const name of names) {
    const stem = recordingOf(name) ?? stemOf(name)
    if (!unheard.has(stem) || stem === stemOf(name)) unheard.set(stem, name)
  }
  const opened: { name: string; whole: SpokenUtterance; grid: TextGrid; turns: Turn[] }[] = []
  const passedOver = new Set<string>()
  const utterances = beside.utterances.flatMap((whole) => {
    const stem = stemOf(path.relative(place.folder, whole.file).split(path.sep).join('/'))
    const name = unheard.get(stem)
    unheard.delete(stem)
    if (name === undefined || whole.words) return whole
    const file = path.join(place.folder, name)
    const grid = readTextGrid(file)
    const turns = turnsOf(whole, file, grid)
    const taken = speakersOf(grid)
    for (const tier of grid.tiers)
      if (!taken.includes(tier) && saidIn(tier).length > 0) passedOver.add(quoted(tier.name))
    opened.push({ name, whole, grid, turns })
    return turns.length > 0 ? turns.map(({ utterance }) => utterance) : { ...whole, words: [] }
  })
  const note = `TextGrid tiers that were not taken for speakers: ${someOf([...passedOver])}. Rename a tier to have it read.`
  return {
    utterances,
    skipped: [
      ...beside.skipped,
      ...Array.from(unheard, ([key, file]) => ({ key, ...explain({ kind: 'noRecording', file }) })),
    ],
    notes: [...(beside.notes ?? []), ...(passedOver.size > 0 ? [note] : [])],
    changesFor(edits, out) {
      const edited = opened.filter(({ turns }) => turns.some(({ utterance }) => edits.has(utterance.key)))
      const emptied = edited.filter(({ turns }) =>
        turns.every(({ utterance }) => edits.get(utterance.key) === null),
      )
      const changes = beside.changesFor(
        new Map([...edits, ...emptied.map(({ whole }) => [whole.key, null] as const)]),
        out,
      )
      for (const { name, grid, turns } of edited)
        if (!changes.has(name)) changes.set(name, editedGrid(grid, turns, edits))
      return changes
    },
  }
}
