import { rankCorpus } from '../../../engine/diagnosis/suspects/rank-corpus.ts'
import { rankRun } from '../../../engine/diagnosis/suspects/rank-run.ts'
import { isRunFolder } from '../../../engine/runs/run-folder.ts'
import { RunFollower } from '../../../engine/runs/view/run-follower.ts'
import { countOf } from '../../../engine/schema/quantities.ts'
import type { Ranking } from '../../../engine/schema/view/suspects.ts'
import { type AddCommand, integerFrom } from '../../options.ts'
import { formatTable, printResult } from '../../output.ts'
import { warnAbout } from '../speech/run-options.ts'
import { addRankingCommand, type RankingOptions, withProgress } from './ranking-options.ts'

function describe({ utterances, caveat }: Ranking, top: number): string {
  if (utterances.length === 0) return 'There is nothing to rank until the run has finished an epoch.'
  const rows = utterances
    .slice(0, top)
    .flatMap(({ key, score, standsOut, reasons, proposal }) => [
      [key, score.toFixed(1), reasons.join('. ')],
      ...(standsOut && proposal !== undefined ? [['', '', `Proposed: ${proposal}`]] : []),
    ])
  const count = utterances.filter(({ standsOut }) => standsOut).length
  const verdict = `${count} of ${countOf(utterances.length, 'utterance')} ${count === 1 ? 'stands' : 'stand'} out.`
  return [formatTable(['key', 'score', 'reasons'], rows), '', verdict, ...(caveat ? [caveat] : [])].join('\n')
}

async function rank(model: string, options: RankingOptions): Promise<Ranking> {
  if (options.data === undefined && isRunFolder(model))
    return withProgress((onProgress) => rankRun(new RunFollower(model).read(), { ...options, onProgress }))
  const ranking = await withProgress((onProgress) => rankCorpus({ ...options, model, onProgress }))
  warnAbout({ ...ranking, stage: model })
  return ranking
}

export const addSuspectsCommand: AddCommand = (program) => {
  addRankingCommand(
    program,
    'suspects',
    'rank the utterances whose transcripts or alignments are most likely wrong',
  )
    .option('--top <count>', 'how many to list', integerFrom(1), 100)
    .action(async (model: string, options: RankingOptions & { top: number }) => {
      const ranking = await rank(model, options)
      printResult(options, { ...ranking, utterances: ranking.utterances.slice(0, options.top) }, () =>
        describe(ranking, options.top),
      )
    })
}
