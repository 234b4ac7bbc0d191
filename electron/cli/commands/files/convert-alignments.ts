import path from 'node:path'
import {
  type Alignment,
  ctmOfAlignment,
  ctmTiersOf,
  mlfOfAlignment,
  mlfTiersOf,
  readAlignments,
  tierOf,
} from '../../../engine/formats/alignments.ts'
import { writeCtm } from '../../../engine/formats/ctm.ts'
import { writeMlf } from '../../../engine/formats/htk/mlf.ts'
import { checkOutputs } from '../../../engine/formats/io/guard.ts'
import { safeFileName } from '../../../engine/formats/io/paths.ts'
import { quoted } from '../../../engine/formats/io/text.ts'
import { type Tier, writeTextGrid } from '../../../engine/formats/textgrid.ts'
import {
  type Conversion,
  type ConvertOptions,
  namesFolder,
  outputFormatOf,
  requireOne,
  selectByKey,
} from './conversion.ts'

function writeTextGrids(alignments: readonly Alignment[], output: string, tier?: string): Conversion {
  const intoFolder = namesFolder(output)
  if (!intoFolder) requireOne(alignments.length, output)
  const fileOf = ({ key }: Alignment): string =>
    intoFolder ? path.join(output, `${safeFileName(key)}.TextGrid`) : output
  const isEmpty = ({ start = 0, duration }: Alignment): boolean => intoFolder && duration <= start
  const kept = alignments.filter((alignment) => !isEmpty(alignment))
  checkOutputs(kept.map(fileOf))
  for (const alignment of kept)
    writeTextGrid(
      fileOf(alignment),
      tier === undefined ? alignment : { ...alignment, tiers: [tierOf(alignment, tier)] },
    )
  const skipped = alignments
    .filter(isEmpty)
    .map(({ key }) => ({ key, reason: 'It has no length, and a TextGrid needs one.' }))
  return { format: 'textgrid', utterances: kept.length, written: [output], skipped }
}

function tierNotes(alignments: readonly Alignment[], tiersOf: (alignment: Alignment) => Tier[]): string[] {
  const [taken, left] = [new Set<string>(), new Set<string>()]
  for (const alignment of alignments) {
    const chosen = tiersOf(alignment)
    for (const tier of alignment.tiers) (chosen.includes(tier) ? taken : left).add(quoted(tier.name))
  }
  const list = (names: Set<string>): string =>
    [...names].slice(0, 8).join(', ') + (names.size > 8 ? ', ...' : '')
  return left.size === 0
    ? []
    : [`Tiers written: ${list(taken) || 'none'}. Left out: ${list(left)}. --tier chooses another.`]
}

export function convertAlignments(input: string, output: string, options: ConvertOptions): Conversion {
  const { key, tier, timeUnit, sampleRate } = options
  const format = outputFormatOf(output, options, 'alignments', ['textgrid', 'mlf', 'ctm'])
  const assumed: string[] = []
  const read = readAlignments(input, { timeUnit, sampleRate, note: (text) => assumed.push(text) })
  const alignments = selectByKey([...read], input, key)
  const others = assumed.length > 1 ? ` A unit was also assumed for ${assumed.length - 1} more files.` : ''
  const notes = assumed.slice(0, 1).map((text) => `${text}${others} --time-unit changes that.`)
  if (format === 'textgrid') return { ...writeTextGrids(alignments, output, tier), notes }
  if (format === 'mlf')
    writeMlf(
      output,
      alignments.map((alignment) => mlfOfAlignment(alignment, options)),
    )
  else
    writeCtm(
      output,
      alignments.flatMap((alignment) => ctmOfAlignment(alignment, tier)),
    )
  if (tier === undefined) notes.push(...tierNotes(alignments, format === 'mlf' ? mlfTiersOf : ctmTiersOf))
  return { format, utterances: alignments.length, written: [output], notes }
}
