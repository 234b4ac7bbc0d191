// Alignment files in the inspector: other people's coming in, and ours going out.
import { type Alignment, mlfOfAlignment, tierOf } from '../../formats/alignments.ts'
import { writeCtm } from '../../formats/ctm.ts'
import { writeMlf } from '../../formats/htk/mlf.ts'
import { type Interval, tidyIntervals } from '../../formats/intervals.ts'
import { isFolder } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import { keyMatcher } from '../../formats/keys.ts'
import { listCorpus } from '../../corpus/layouts/list-corpus.ts'
import { type Tier as GridTier, writeTextGrid } from '../../formats/textgrid.ts'
import { type BoundaryMove, movedTime } from '../../schema/run/corrections.ts'
import { InputError } from '../../schema/errors.ts'
import type { AudioSource } from '../../schema/view/evidence.ts'
import { framesPerSecond } from '../../schema/job/features.ts'
import type { AlignmentFormat, Inspection, Tier } from '../../schema/view/inspection.ts'
import { type OpenUtterance, withSound } from './open-utterance.ts'

/** A point has no length, and is drawn this long. */
const pointSeconds = 0.03

/** Gives the recording of a key. `audio` is one recording, or a data folder. */
export function audioFinder(audio: string): (key: string) => AudioSource | undefined {
  if (!isFolder(audio)) return () => ({ file: audio })
  const { utterances } = listCorpus(audio)
  const indexOf = keyMatcher(utterances.map(({ key }) => key))
  return (key) => utterances[indexOf(key) ?? -1]
}

function tierOfGrid({ name, points, intervals }: GridTier): Tier {
  const drawn = intervals
    .filter(({ text }) => text.trim() !== '')
    .map((interval) => (points ? { ...interval, end: interval.start + pointSeconds } : interval))
  const segments = tidyIntervals(drawn).map(({ text, start, end }) => ({ label: text, start, end }))
  const level = /word/i.test(name) ? 'words' : /state/i.test(name) ? 'states' : 'phones'
  return { source: 'reference', level, title: name, segments }
}

export function inspectAlignment(
  { key, duration, tiers }: Alignment,
  findAudio?: ReturnType<typeof audioFinder>,
): OpenUtterance {
  const audio = findAudio?.(key)
  const inspection = {
    key,
    seconds: duration,
    frameSeconds: 1 / framesPerSecond,
    transcript: [],
    tiers: tiers.map(tierOfGrid),
    marks: [],
    audioProblem: findAudio && !audio ? `The audio folder has no recording named ${quoted(key)}.` : undefined,
  }
  return withSound(inspection, {}, audio)
}

/** The transcript's own alignment gets the plain names that other tools look for. */
function exportedName({ source, level, title }: Tier, main: Tier['source']): string {
  return title ?? (source === main ? level.replace('letters', 'phones') : `${source} ${level}`)
}

/** Writes the tiers on show, with the user's `moves` applied to the reference. */
export function exportAlignment(
  file: string,
  format: AlignmentFormat,
  { key, seconds, tiers }: Inspection,
  moves: readonly BoundaryMove[] = [],
): void {
  const main = tiers.some(({ source }) => source === 'aligned') ? 'aligned' : 'reference'
  const intervalsOf = ({ source, level, segments }: Tier): (Interval & { confidence?: number })[] => {
    const moved = (time: number): number =>
      source === 'reference' && level !== 'states' ? movedTime(time, moves) : time
    return segments.map(({ label, start, end, confidence }) => ({
      text: label,
      start: moved(start),
      end: moved(end),
      confidence,
    }))
  }
  // A moved phone boundary no longer lies between two of the corpus's states.
  const kept = tiers.filter(
    ({ source, level }) => !(moves.length > 0 && source === 'reference' && level === 'states'),
  )
  if (kept.every(({ segments }) => segments.length === 0))
    throw new InputError(`${quoted(key)} has no alignment to export.`)
  const alignment = {
    key,
    duration: seconds,
    tiers: kept.map((tier) => ({
      name: exportedName(tier, main),
      intervals: tidyIntervals(intervalsOf(tier), seconds),
    })),
  }
  switch (format) {
    case 'textgrid':
      return writeTextGrid(file, alignment)
    case 'ctm':
      return writeCtm(file, [{ key, duration: seconds, words: tierOf(alignment).intervals }])
    case 'mlf':
      return writeMlf(file, [mlfOfAlignment(alignment)])
  }
}
