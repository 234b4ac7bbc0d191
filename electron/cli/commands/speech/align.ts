import path from 'node:path'
import { Option } from 'commander'
import { type CtmUtterance, writeCtm } from '../../../engine/formats/ctm.ts'
import { type MlfTranscript, writeMlf } from '../../../engine/formats/htk/mlf.ts'
import { safeFileName } from '../../../engine/formats/io/paths.ts'
import { type TextGrid, writeTextGrid } from '../../../engine/formats/textgrid.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { mlfSegmentsOf, tiersOf } from '../../../engine/recognition/alignment/align.ts'
import type { AddCommand, OutputOptions } from '../../options.ts'
import { printResult } from '../../output.ts'
import { addRunCommand, warnAbout } from './run-options.ts'
import { alignCorpus, type AlignedRecording } from '../../../engine/stages/models/align-corpus.ts'
import type { ModelUse } from '../../../engine/stages/models/model-use.ts'
import { nearestFrame, secondsAt, standardClock } from '../../../engine/schema/frame-clock.ts'

const formats = ['textgrid', 'ctm', 'mlf'] as const

interface Options extends OutputOptions, Omit<ModelUse, 'model'> {
  readonly out: string
  readonly format: (typeof formats)[number]
}

function gridOf({ alignment, blank, clock, seconds }: AlignedRecording): TextGrid {
  const timeOf = (frame: number): number => secondsAt(clock, frame)
  const tiers = Object.entries(tiersOf(alignment, clock, blank)).map(([name, spans]) => ({
    name,
    intervals: spans.map(({ text, start, end }) => ({ text, start: timeOf(start), end: timeOf(end) })),
  }))
  return { duration: seconds, tiers }
}

function mlfEntryOf({ key, alignment, classNames, clock }: AlignedRecording): MlfTranscript {
  const mlfFrameOf = (frame: number): number => nearestFrame(standardClock, secondsAt(clock, frame))
  const segments = mlfSegmentsOf(alignment, classNames).map((segment) => ({
    ...segment,
    start: mlfFrameOf(segment.start),
    end: mlfFrameOf(segment.end),
  }))
  return { key, timed: true, segments }
}

async function alignFolder(run: string, options: Options): Promise<void> {
  const { out, format, data } = options
  const ctm: CtmUtterance[] = []
  const mlf: MlfTranscript[] = []
  let aligned = 0
  const report = await alignCorpus({ ...options, model: run }, (recording) => {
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
