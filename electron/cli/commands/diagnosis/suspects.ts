import type { Command } from 'commander'
import { findSuspects } from '../../../engine/diagnosis/suspects/find.ts'
import { RunFollower } from '../../../engine/runs/view/run-follower.ts'
import type { Suspect } from '../../../engine/schema/view/suspects.ts'
import { addComputeCommand, type ComputeOptions, integerFrom, trustModuleOption } from '../../options.ts'
import { formatTable, printResult } from '../../output.ts'

function describe({ utterances }: { utterances: readonly Suspect[] }): string {
  if (utterances.length === 0) return 'There is nothing to rank until the run has finished an epoch.'
  const rows = utterances.map(({ key, score, reasons }) => [key, score.toFixed(1), reasons.join('. ')])
  return formatTable(['key', 'score', 'reasons'], rows)
}

export function addSuspectsCommand(program: Command): void {
  addComputeCommand(
    program,
    'suspects',
    'rank the utterances whose transcripts or alignments are most likely wrong',
  )
    .argument('<run>', 'the run folder')
    .option('--top <count>', 'how many to list', integerFrom(1), 100)
    .addOption(trustModuleOption())
    .action(async (folder: string, options: ComputeOptions & { top: number; trustModule?: string }) => {
      const { device, threads, trustModule, top } = options
      const ranked = await findSuspects(new RunFollower(folder).read(), { device, threads, trustModule })
      printResult(options, { utterances: ranked.slice(0, top) }, describe)
    })
}
