// One utterance's alignment as tiers of intervals: what MLF, CTM and TextGrid have in common.
import fs from 'node:fs'
import path from 'node:path'
import { InputError } from '../schema/errors.ts'
import { readCtm } from './ctm.ts'
import { detectFormat, formatDescriptions } from './detect.ts'
import { type MlfEntry, mlfEntries, type MlfSegment, type MlfTranscript, readLabelFile } from './htk/mlf.ts'
import { type Interval, roundSeconds, tidyIntervals, withPauses } from './intervals.ts'
import { extensionOf, isFolder, keyOfFile, keyOfSafeFileName } from './io/paths.ts'
import { quoted } from './io/text.ts'
import { readTextGrid, type TextGrid, type Tier } from './textgrid.ts'

const frameSeconds = 0.01
/** The tiers that an MLF can hold together, finest first. */
const levels = ['states', 'phones', 'words']

export interface Alignment extends TextGrid {
  readonly key: string
}

/** Each mark lasts until the next. */
function markedIntervals(
  segments: readonly MlfSegment[],
  markOf: (segment: MlfSegment) => string | undefined,
): Interval[] {
  const intervals: { start: number; end: number; text: string }[] = []
  for (const segment of segments) {
    const text = markOf(segment)
    const end = roundSeconds(segment.end * frameSeconds)
    if (text !== undefined) intervals.push({ start: roundSeconds(segment.start * frameSeconds), end, text })
    else if (intervals.length > 0) intervals[intervals.length - 1].end = end
  }
  return intervals
}

function alignmentOfMlf(entry: MlfEntry): Alignment {
  const { key, segments } = entry
  if (!entry.timed) throw new InputError(`${quoted(key)} has no times. Align the transcript first.`, entry)
  const [own, first, second] = (['name', 'unit', 'word'] as const).map((field) =>
    markedIntervals(segments, (segment) => segment[field]),
  )
  // An MLF does not say what its labels are; state names end as in ah_s2_1, ah[2] or s3.
  const ofStates = second.length > 0 || own.every(({ text }) => /(^|_)s\d(_\d+)?$|\[\d\]$/.test(text))
  const names = ofStates ? levels : first.length > 0 ? levels.slice(1) : levels.slice(2)
  const tiers = [own, first, second].map((intervals, level) => ({ name: names[level], intervals }))
  return {
    key,
    duration: own.reduce((latest, { end }) => Math.max(latest, end), 0),
    tiers: tiers.filter(({ intervals }) => intervals.length > 0).reverse(),
  }
}

function alignmentsOfCtm(file: string): Alignment[] {
  const utterances = readCtm(file)
  const severalChannels = new Set(utterances.map(({ key }) => key)).size < utterances.length
  return utterances.map(({ key, channel, words }) => ({
    key: severalChannels ? `${key}-${channel}` : key,
    duration: words.reduce((latest, { end }) => Math.max(latest, end), 0),
    tiers: [{ name: 'words', intervals: words }],
  }))
}

/** The TextGrid and `.lab` files of a folder. */
export function alignmentFilesIn(folder: string): string[] {
  const names = fs.readdirSync(folder).filter((name) => ['.textgrid', '.lab'].includes(extensionOf(name)))
  return names.sort().map((name) => path.join(folder, name))
}

/** Reads an MLF, `.lab`, CTM or TextGrid file, or a folder of TextGrid and `.lab` files. */
export function* readAlignments(file: string): Generator<Alignment, void> {
  if (isFolder(file)) {
    for (const member of alignmentFilesIn(file)) yield* readAlignments(member)
    return
  }
  const format = detectFormat(file)
  const key = keyOfSafeFileName(keyOfFile(file))
  if (format === 'mlf')
    for (const entry of mlfEntries(file, { exactTimes: true })) yield alignmentOfMlf(entry)
  else if (format === 'textgrid') yield { key, ...readTextGrid(file) }
  else if (format === 'lab') yield alignmentOfMlf(readLabelFile(file, { exactTimes: true }, key))
  else if (format === 'ctm' || extensionOf(file) === '.ctm') yield* alignmentsOfCtm(file)
  else
    throw new InputError(`expected an MLF, CTM or TextGrid, but this is: ${formatDescriptions[format]}.`, {
      file,
    })
}

/** The tier of this name; with no name, `words` or else the first interval tier. */
export function tierOf({ key, tiers }: Alignment, name?: string): Tier {
  const named = tiers.find(
    (tier) => !tier.points && tier.name.toLowerCase() === (name ?? 'words').toLowerCase(),
  )
  const tier = name === undefined ? (named ?? tiers.find(({ points }) => !points)) : named
  if (tier || tiers.length === 0) return tier ?? { name: name ?? 'words', intervals: [] }
  const present = tiers.map((other) => quoted(other.name)).join(', ')
  throw new InputError(
    `${quoted(key)} has no interval tier ${quoted(name ?? 'words')}. Its tiers are ${present}.`,
  )
}

export interface MlfTierOptions {
  /** Write this tier alone. */
  readonly tier?: string
  /** The label for stretches with no text, which are otherwise left out. */
  readonly pause?: string
}

const spokenIntervals = ({ intervals }: Tier): Interval[] =>
  tidyIntervals(intervals.filter(({ text }) => text.trim() !== ''))

/** The finest of the tiers states, phones and words gives the segments, and the others mark where they begin. */
export function mlfOfAlignment(alignment: Alignment, { tier, pause }: MlfTierOptions = {}): MlfTranscript {
  const nested = levels.flatMap(
    (level) => alignment.tiers.find(({ name, points }) => !points && name.toLowerCase() === level) ?? [],
  )
  const chosen = tier === undefined && nested.length > 0 ? nested : [tierOf(alignment, tier)]
  const [finest, ...coarser] = chosen.map(spokenIntervals)
  const [units, words] = coarser.map(
    (intervals) => new Map(intervals.map(({ start, text }) => [start, text])),
  )
  const intervals = pause === undefined ? finest : withPauses(finest, alignment.duration, pause)
  const segments = intervals.map(({ start, end, text }) => ({
    start: start / frameSeconds,
    end: end / frameSeconds,
    name: text,
    unit: units?.get(start),
    word: words?.get(start),
  }))
  return { key: alignment.key, timed: true, segments }
}
