import path from 'node:path'
import v8 from 'node:v8'
import { Option } from 'commander'
import { listCorpus } from '../../../engine/corpus/layouts/list-corpus.ts'
import { formatCsvRow } from '../../../engine/formats/csv.ts'
import { formatCtm } from '../../../engine/formats/ctm.ts'
import { writeMlf } from '../../../engine/formats/htk/mlf.ts'
import { checkOutputs } from '../../../engine/formats/io/guard.ts'
import { safeFileName } from '../../../engine/formats/io/paths.ts'
import { AtomicFile } from '../../../engine/formats/io/write.ts'
import { writeTextGrid } from '../../../engine/formats/textgrid.ts'
import { worstFirst } from '../../../engine/recognition/alignment/loose/timed-words.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { countOf } from '../../../engine/schema/quantities.ts'
import { type AlignerOptions, openAligner } from '../../../engine/stages/aligner/aligner.ts'
import {
  type AlignedRecording,
  csvColumns,
  csvRowsOf,
  ctmOfRecording,
  gridOfRecording,
  gridOfUtterance,
  type RecordingDoubt,
} from '../../../engine/stages/aligner/recordings.ts'
import { alignStates } from '../../../engine/stages/aligner/state-labels.ts'
import type { UseReport } from '../../../engine/stages/models/model-use.ts'
import type { UnlistedWord } from '../../../engine/text/lexicon.ts'
import type { AddCommand, OutputOptions } from '../../options.ts'
import { formatTable, printResult } from '../../output.ts'
import { ProgressLine } from '../../progress-line.ts'
import { addRunCommand, warnAbout } from './run-options.ts'

const formats = ['textgrid', 'csv', 'ctm', 'mlf'] as const
const doubtsShown = 10

interface Options extends OutputOptions, AlignerOptions {
  readonly data: string
  readonly out: string
  readonly format: (typeof formats)[number]
  readonly perRecording?: boolean
}

interface Result extends UseReport {
  /** Utterances. */
  readonly aligned: number
  readonly doubtful: readonly RecordingDoubt[]
  readonly unlistedWords?: readonly UnlistedWord[]
}

type OnProgress = (share: number) => void

const tableIn = ({ out, format }: Options): string => path.join(out, `alignment.${format}`)
const gridIn = ({ out }: Options, name: string): string => path.join(out, `${safeFileName(name)}.TextGrid`)
const isWhole = ({ perRecording }: Options, { textGrid }: { textGrid?: string }): boolean =>
  Boolean(perRecording) || textGrid !== undefined

function outputsOf(options: Options): string[] {
  if (options.format !== 'textgrid') return [tableIn(options)]
  const { utterances } = listCorpus(options.data)
  return utterances.map((each) => gridIn(options, isWhole(options, each) ? each.recording : each.key))
}

function write(options: Options, recording: AlignedRecording, table: AtomicFile | undefined): void {
  if (table) {
    const lines =
      options.format === 'csv'
        ? csvRowsOf(recording).map(formatCsvRow)
        : ctmOfRecording(recording).map(formatCtm)
    table.write(lines.join(''))
  } else if (isWhole(options, recording)) {
    writeTextGrid(gridIn(options, recording.recording), gridOfRecording(recording))
  } else {
    for (const utterance of recording.utterances)
      writeTextGrid(gridIn(options, utterance.key), gridOfUtterance(utterance))
  }
}

async function writeTimes(model: string, options: Options, onProgress: OnProgress): Promise<Result> {
  const aligner = await openAligner(model, options)
  let table: AtomicFile | undefined
  try {
    const corpus = await aligner.alignCorpus(options.data, { onProgress })
    const doubtful: RecordingDoubt[] = []
    let aligned = 0
    if (options.format !== 'textgrid') table = new AtomicFile(tableIn(options))
    if (options.format === 'csv') table?.write(formatCsvRow(csvColumns))
    for await (const recording of corpus.recordings) {
      write(options, recording, table)
      aligned += recording.utterances.length
      for (const place of recording.doubtful) doubtful.push(place)
    }
    if (aligned > 0) table?.commit()
    const { skipped, notes, unlistedWords } = corpus
    return {
      stage: aligner.name,
      skipped,
      notes,
      aligned,
      doubtful: doubtful.sort(worstFirst),
      unlistedWords,
    }
  } finally {
    table?.discard()
    aligner.close()
  }
}

async function writeStates(model: string, options: Options, onProgress: OnProgress): Promise<Result> {
  const { entries, ...report } = await alignStates({ ...options, model, onProgress })
  if (entries.length > 0) writeMlf(tableIn(options), entries)
  return { ...report, aligned: entries.length, doubtful: [] }
}

function describe({ stage, aligned, skipped, doubtful, out }: Result & { out: string }): string {
  const summary = `Aligned ${aligned} of ${aligned + skipped.length} utterances with "${stage}", into ${out}`
  if (doubtful.length === 0) return summary
  const rows = doubtful
    .slice(0, doubtsShown)
    .map(({ recording, start, end, reason }) => [recording, start.toFixed(2), end.toFixed(2), reason])
  const rest = doubtful.length > doubtsShown ? '; --json lists them all' : ''
  const table = formatTable(['Recording', 'Start', 'End', 'Doubt'], rows)
  return `${summary}\n\n${countOf(doubtful.length, 'doubtful place')}, worst first${rest}:\n${table}`
}

async function alignCorpus(model: string, options: Options): Promise<void> {
  checkOutputs(outputsOf(options))
  // By default garbage may grow to three times what is live, so hours of results would take four times their size.
  v8.setFlagsFromString('--heap-growing-percent=30')
  const line = new ProgressLine()
  const writeAll = options.format === 'mlf' ? writeStates : writeTimes
  const result = await writeAll(model, options, (share) =>
    line.show({ activity: 'Aligning', share }),
  ).finally(() => line.clear())
  warnAbout(result)
  if (result.aligned === 0)
    throw new InputError('no utterance could be aligned, for the reasons above.', { file: options.data })
  printResult(options, { ...result, out: options.out }, describe)
}

export const addAlignCommand: AddCommand = (program) => {
  addRunCommand(program, 'align', 'find when each word and phone of the transcripts is said')
    .requiredOption('--out <folder>', 'where to write')
    .addOption(
      new Option(
        '--format <format>',
        'TextGrids, a CSV of phones with confidences, a CTM of words, or an MLF of states',
      )
        .choices(formats)
        .default('textgrid'),
    )
    .option(
      '--per-recording',
      'a TextGrid for each recording, with tiers for each speaker, and not for each segment',
    )
    .action(alignCorpus)
}
