import path from 'node:path'
import { Option } from 'commander'
import { type CtmUtterance, writeCtm } from '../../../engine/formats/ctm.ts'
import { type MlfTranscript, writeMlf } from '../../../engine/formats/htk/mlf.ts'
import { safeFileName } from '../../../engine/formats/io/paths.ts'
import { type TextGrid, writeTextGrid } from '../../../engine/formats/textgrid.ts'
import { type AlignedRecording, alignWithRun, type RunUse } from '../../../engine/stages/apply-run.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { framesPerSecond } from '../../../engine/schema/job/features.ts'
import { mlfSegmentsOf, tiersOf } from '../../../engine/recognition/alignment/align.ts'
import type { AddCommand, OutputOptions } from '../../options.ts'
import { printResult } from '../../output.ts'
import { addRunCommand, warnAbout } from './run-options.ts'

const formats = ['textgrid', 'ctm', 'mlf'] as const

interface Options extends OutputOptions, Omit<RunUse, 'run'> {
  readonly out: string
  readonly format: (typeof formats)[number]
}

function gridOf({ alignment, blank, subsampling, seconds }: AlignedRecording): TextGrid {
  const timeOf = (frame: number): number => (frame * subsampling) / framesPerSecond
  const tiers = Object.entries(tiersOf(alignment, blank)).map(([name, spans]) => ({
    name,
    intervals: spans.map(({ text, start, end }) => ({ text, start: timeOf(start), end: timeOf(end) })),
  }))
  return { duration: seconds, tiers }
}

function mlfEntryOf({ key, alignment, classNames, subsampling }: AlignedRecording): MlfTranscript {
  const segments = mlfSegmentsOf(alignment, classNames).map((segment) => ({
    ...segment,
    start: segment.start * subsampling,
    end: segment.end * subsampling,
  }))
  return { key, timed: true, segments }
}

async function alignFolder(run: string, options: Options): Promise<void> {
  const { out, format, data } = options
  const ctm: CtmUtterance[] = []
  const mlf: MlfTranscript[] = []
  let aligned = 0
  const report = await alignWithRun({ ...options, run }, (recording) => {
    const { key, seconds } = recording
    aligned++
    if (format === 'mlf') mlf.push(mlfEntryOf(recording))
    else if (format === 'ctm')
      ctm.push({ key, duration: seconds, words: gridOf(recording).tiers[0].intervals })
    else writeTextGrid(path.join(out, `${safeFileName(key)}.TextGrid`), gridOf(recording))
  })
  warnAbout(report)
  if (aligned === 0)
    throw new InputError('no utterance could be aligned, for the reasons above.', { file: data })
  if (format === 'ctm') writeCtm(path.join(out, 'alignment.ctm'), ctm)
  if (format === 'mlf') writeMlf(path.join(out, 'alignment.mlf'), mlf)
  printResult(
    options,
    { ...report, aligned, out },
    ({ stage, skipped }) =>
      `Aligned ${aligned} of ${aligned + skipped.length} utterances with stage "${stage}", into ${out}`,
  )
}

export const addAlignCommand: AddCommand = (program) => {
  addRunCommand(program, 'align', 'find when each word and phone of the transcripts is said')
    .requiredOption('--out <folder>', 'where to write')
    .addOption(
      new Option('--format <format>', 'a TextGrid an utterance, a CTM of words, or an MLF of states')
        .choices(formats)
        .default('textgrid'),
    )
    .action(alignFolder)
}
