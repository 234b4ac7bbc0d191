import { checkCorpus } from '../../../engine/diagnosis/check/corpus-check.ts'
import { loadJob } from '../../../engine/jobs/load-job.ts'
import type { CorpusCheck } from '../../../engine/schema/job/corpus.ts'
import { type AddCommand, addCommand, type OutputOptions, settingsOption } from '../../options.ts'
import { formatTable, printResult, warn } from '../../output.ts'
import { ProgressLine } from '../../progress-line.ts'

function describe({ utterances, stages, problems, unlistedWords, notes, errors }: CorpusCheck): string {
  const rows = problems.map(({ key, frames, stages, reason }) => [
    key,
    String(frames ?? ''),
    stages.join(', '),
    reason,
  ])
  const table = rows.length > 0 ? [formatTable(['Utterance', 'Frames', 'Stages', 'Reason'], rows), ''] : []
  const wordRows = unlistedWords.map(({ word, count, phones }) => [word, String(count), phones])
  const words =
    wordRows.length > 0 ? [formatTable(['Not in the lexicon', 'Count', 'Said as'], wordRows), ''] : []
  const totals = stages.map(
    (stage) =>
      `${stage.name}: ${stage.utterances} of ${utterances} utterances can be used, with ${stage.frames} frames`,
  )
  const verdict = errors.length > 0 ? ['The job cannot start.'] : []
  return [...words, ...table, ...notes, ...(utterances > 0 ? totals : []), ...verdict].join('\n')
}

export const addCheckCommand: AddCommand = (program) => {
  addCommand(program, 'check', 'read a job’s whole corpus, and list what cannot be trained on')
    .argument('<job>', 'a YAML file, or the name of a recipe')
    .addOption(settingsOption())
    .action(async (source: string, options: OutputOptions & { readonly set: string[] }) => {
      const line = new ProgressLine()
      const onProgress = line.follow.bind(line)
      const result = await checkCorpus(loadJob(source, options.set), { onProgress }).finally(() =>
        line.clear(),
      )
      printResult(options, result, describe)
      for (const error of result.errors) warn(error)
      if (result.errors.length > 0) process.exitCode = 1
    })
}
