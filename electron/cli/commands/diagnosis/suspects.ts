import type { Command } from 'commander'
import { rankUtterances } from '../../../engine/diagnosis/suspects/ranking.ts'
import { RunFollower } from '../../../engine/runs/view/run-follower.ts'
import type { Suspect } from '../../../engine/schema/view.ts'
import { addCommand, integerFrom, type OutputOptions } from '../../options.ts'
import { formatTable, printResult } from '../../output.ts'

function describe({ utterances }: { utterances: readonly Suspect[] }): string {
  if (utterances.length === 0) return 'There is nothing to rank until the run has finished an epoch.'
  const rows = utterances.map(({ key, score, reasons }) => [key, score.toFixed(1), reasons.join('. ')])
  return formatTable(['key', 'score', 'reasons'], rows)
}

export function addSuspectsCommand(program: Command): void {
  addCommand(program, 'suspects', 'rank the utterances whose transcripts or alignments are most likely wrong')
    .argument('<run>', 'the run folder')
    .option('--top <count>', 'how many to list', integerFrom(1), 100)
    .action((folder: string, options: OutputOptions & { top: number }) => {
      const utterances = rankUtterances(new RunFollower(folder).read()).slice(0, options.top)
      printResult(options, { utterances }, describe)
    })
}
