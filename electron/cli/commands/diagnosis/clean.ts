import { type Command, Option } from 'commander'
import { readCorrections } from '../../../engine/corpus/corrections/file.ts'
import { writeCorpus } from '../../../engine/corpus/layouts/write-corpus.ts'
import { rankCorpus } from '../../../engine/diagnosis/suspects/rank-corpus.ts'
import { checkOutputs } from '../../../engine/formats/io/guard.ts'
import { isFile } from '../../../engine/formats/io/paths.ts'
import { latestCorrections } from '../../../engine/runs/corrections/run-corrections.ts'
import { countOf, formatDuration } from '../../../engine/schema/quantities.ts'
import { cleaningEdits, isUndecided } from '../../../engine/schema/view/suspects.ts'
import { type AddCommand, anyNumber, integerFrom } from '../../options.ts'
import { printResult, warn } from '../../output.ts'
import { addRankingCommand, type RankingOptions, withProgress } from './ranking-options.ts'

interface Options extends RankingOptions {
  readonly out: string
  readonly top?: number
  readonly above?: number
  readonly corrections?: string
}

async function clean(model: string, options: Options, command: Command): Promise<void> {
  const { out, top, above } = options
  if (top === undefined && above === undefined)
    command.error('error: say which suspects go, with --top or --above')
  const given = options.corrections === undefined ? undefined : readCorrections(options.corrections)
  if (isFile(out)) checkOutputs([out])
  const ranking = await withProgress((onProgress) => rankCorpus({ ...options, model, onProgress }))
  const { data, run, utterances, caveat } = ranking
  const corrections = given ?? (run ? latestCorrections(run).utterances : [])
  const decisions = new Map(
    corrections.filter(({ set }) => set === 'train').map((correction) => [correction.key, correction]),
  )
  const suspects = utterances
    .filter(({ key, score }) => isUndecided(decisions.get(key)) && score > (above ?? -Infinity))
    .slice(0, top)
  const edits = cleaningEdits(suspects, decisions)
  const { notes, ...counts } = writeCorpus(data, out, edits, ranking.set)

  for (const note of [...ranking.notes, ...notes]) warn(note)
  if (ranking.skipped.length > 0)
    warn(`${countOf(ranking.skipped.length, 'utterance')} could not be ranked; --json says why.`)
  if (caveat) warn(caveat)
  const secondsKept = utterances.reduce(
    (sum, { key, seconds }) => sum + (edits.get(key) === null ? 0 : seconds),
    0,
  )
  const leftOut = [...edits].flatMap(([key, typed]) => (typed === null ? key : []))
  printResult(
    options,
    { out, ...counts, secondsKept, leftOut, skipped: ranking.skipped, caveat },
    ({ kept, dropped, corrected }) =>
      `Wrote ${countOf(kept, 'utterance')} (${formatDuration(secondsKept)}) to ${out}: ${dropped} left out, ${corrected} corrected.`,
  )
}

export const addCleanCommand: AddCommand = (program) => {
  addRankingCommand(
    program,
    'clean',
    'write a corpus again in its own form, less its suspects and with its corrections',
  )
    .requiredOption('--out <path>', 'the new folder, or the new manifest')
    .addOption(
      new Option('--top <count>', 'leave out this many of the most suspect')
        .argParser(integerFrom(0))
        .conflicts('above'),
    )
    .option('--above <score>', 'leave out those that score more than this; from 3 they stand out', anyNumber)
    .option(
      '--corrections <file>',
      'a corrections.json (default: the run’s, for the corpus that it trained on)',
    )
    .action(clean)
}
