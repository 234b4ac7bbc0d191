import path from 'node:path'
import { type Alignment, mlfOfAlignment, readAlignments, tierOf } from '../../../engine/formats/alignments.ts'
import { writeCtm } from '../../../engine/formats/ctm.ts'
import { writeMlf } from '../../../engine/formats/htk/mlf.ts'
import { safeFileName } from '../../../engine/formats/io/paths.ts'
import { writeTextGrid } from '../../../engine/formats/textgrid.ts'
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
  const skipped: { key: string; reason: string }[] = []
  for (const alignment of alignments) {
    const { key, duration } = alignment
    if (duration <= 0 && intoFolder) {
      skipped.push({ key, reason: 'It has no length, and a TextGrid needs one.' })
      continue
    }
    const tiers = tier === undefined ? alignment.tiers : [tierOf(alignment, tier)]
    writeTextGrid(intoFolder ? path.join(output, `${safeFileName(key)}.TextGrid`) : output, {
      duration,
      tiers,
    })
  }
  return { format: 'textgrid', utterances: alignments.length - skipped.length, written: [output], skipped }
}

export function convertAlignments(input: string, output: string, options: ConvertOptions): Conversion {
  const format = outputFormatOf(output, options, 'alignments', ['textgrid', 'mlf', 'ctm'])
  const alignments = selectByKey([...readAlignments(input)], input, options.key)
  if (format === 'textgrid') return writeTextGrids(alignments, output, options.tier)
  if (format === 'mlf')
    writeMlf(
      output,
      alignments.map((alignment) => mlfOfAlignment(alignment, options)),
    )
  else
    writeCtm(
      output,
      alignments.map((alignment) => ({ ...alignment, words: tierOf(alignment, options.tier).intervals })),
    )
  return { format, utterances: alignments.length, written: [output] }
}
