// One utterance's alignment as tiers of intervals: what MLF, CTM and TextGrid have in common.
import fs from 'node:fs'
import path from 'node:path'
import { InputError } from '../schema/errors.ts'
import { standardClock } from '../schema/frame-clock.ts'
import { type CtmUtterance, readCtm } from './ctm.ts'
import { detectFormat, formatDescriptions } from './detect.ts'
import { type MlfEntry, mlfEntries, type MlfSegment, type MlfTranscript, readLabelFile } from './htk/mlf.ts'
import type { TimeOptions } from './htk/time-unit.ts'
import { type Interval, roundSeconds, tidyIntervals, withPauses } from './intervals.ts'
import { extensionOf, isFolder, keyOfFile, keyOfSafeFileName } from './io/paths.ts'
import { quoted } from './io/text.ts'
import { readTextGrid, type TextGrid, type Tier } from './textgrid.ts'

const frameSeconds = standardClock.shiftSeconds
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

/** The TextGrid and label files of a folder. */
export function alignmentFilesIn(folder: string): string[] {
  const names = fs
    .readdirSync(folder)
    .filter((name) => ['.textgrid', '.lab', '.phn'].includes(extensionOf(name)))
  return names.sort().map((name) => path.join(folder, name))
}

/** Reads an MLF, `.lab`, CTM or TextGrid file, or a folder of TextGrid and `.lab` files. */
export function* readAlignments(
  file: string,
  times: Omit<TimeOptions, 'period'> = {},
): Generator<Alignment, void> {
  if (isFolder(file)) {
    for (const member of alignmentFilesIn(file)) yield* readAlignments(member, times)
    return
  }
  const format = detectFormat(file)
  const key = keyOfSafeFileName(keyOfFile(file))
  if (format === 'mlf')
    for (const entry of mlfEntries(file, { ...times, exactTimes: true })) yield alignmentOfMlf(entry)
  else if (format === 'textgrid') yield { key, ...readTextGrid(file) }
  else if (format === 'lab') yield alignmentOfMlf(readLabelFile(file, { ...times, exactTimes: true }, key))
  else if (format === 'ctm' || extensionOf(file) === '.ctm') yield* alignmentsOfCtm(file)
  else
    throw new InputError(
      `expected an MLF, a label file, a CTM or a TextGrid, but this is: ${formatDescriptions[format]}.`,
      {
        file,
      },
    )
}

/** Aligners name their tiers `words`, `Word` or `Ann - words`, and the like for phones and states. */
function roleOf({ name }: Tier): { speaker: string; level?: string } {
  const named = /^(?:(.*?) ?[-_ ] ?)?(state|phone|word)s?$/is.exec(name.trim())
  return { speaker: named?.[1] ?? '', level: named ? `${named[2].toLowerCase()}s` : undefined }
}

function tiersOfLevel({ tiers }: TextGrid, level: string): Tier[] {
  return tiers.filter((tier) => !tier.points && roleOf(tier).level === level.toLowerCase())
}

/** The tier of this name or level; with no name, the words or else the first interval tier. */
export function tierOf(alignment: Alignment, name?: string): Tier {
  const { key, tiers } = alignment
  const wanted = (name ?? 'words').toLowerCase()
  const named =
    tiers.find((tier) => !tier.points && tier.name.toLowerCase() === wanted) ??
    tiersOfLevel(alignment, wanted).at(0)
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

/** The tier `name` alone, or else those of one speaker that nest, finest first. */
export function mlfTiersOf(alignment: Alignment, name?: string): Tier[] {
  const main = tierOf(alignment, name)
  const { speaker } = roleOf(main)
  const nested =
    name === undefined
      ? levels.flatMap(
          (level) => tiersOfLevel(alignment, level).find((tier) => roleOf(tier).speaker === speaker) ?? [],
        )
      : []
  return nested.length > 0 ? nested : [main]
}

/** The tier `name` alone, or else every speaker's words. */
export function ctmTiersOf(alignment: Alignment, name?: string): Tier[] {
  const spoken = tiersOfLevel(alignment, name ?? 'words')
  return spoken.length > 0 ? spoken : [tierOf(alignment, name)]
}

/** With several tiers, each speaker is a channel. */
export function ctmOfAlignment(alignment: Alignment, name?: string): CtmUtterance[] {
  const { key, duration } = alignment
  return ctmTiersOf(alignment, name).map((tier, index, { length }) => ({
    key,
    duration,
    channel: length > 1 ? roleOf(tier).speaker || String(index + 1) : undefined,
    words: tier.intervals,
  }))
}

/** The finest of the tiers states, phones and words gives the segments, and the others mark where they begin. */
export function mlfOfAlignment(alignment: Alignment, { tier, pause }: MlfTierOptions = {}): MlfTranscript {
  const [finest, ...coarser] = mlfTiersOf(alignment, tier).map(spokenIntervals)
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
