import type { Alignment } from '../../formats/alignments.ts'
import { tidyIntervals } from '../../formats/intervals.ts'
import { quoted } from '../../formats/io/text.ts'
import { InputError } from '../../schema/errors.ts'
import type { Inspection } from '../../schema/view/inspection.ts'

/** The tiers that are on show. The transcript's own alignment gets the plain names that other tools look for. */
export function alignmentOf(
  key: string,
  { seconds, tracks }: Pick<Inspection, 'seconds' | 'tracks'>,
): Alignment {
  const tiers = tracks.filter((track) => track.kind === 'tier')
  const own = tiers.filter(({ source }) => source !== 'recognised')
  if (own.length === 0) throw new InputError(`${quoted(key)} has no alignment to export.`)
  const aligned = own.filter(({ source }) => source === 'aligned')
  // An aligned path of states names no words, so it gives way to a reference.
  const givesWay = aligned.length < own.length && aligned.some(({ level }) => level === 'states')
  const main = aligned.length === 0 || givesWay ? 'reference' : 'aligned'
  return {
    key,
    duration: seconds,
    tiers: tiers.map(({ source, level, segments }) => ({
      name: source === main ? level.replace('letters', 'phones') : `${source} ${level}`,
      intervals: tidyIntervals(
        segments.map(({ label, start, end, confidence }) => ({ text: label, start, end, confidence })),
        seconds,
      ),
    })),
  }
}
