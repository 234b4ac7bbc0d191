import type { Command } from 'commander'
import type { ModelUse } from '../../../engine/stages/models/model-use.ts'
import type { OutputOptions } from '../../options.ts'
import { ProgressLine } from '../../progress-line.ts'
import { addRunCommand } from '../speech/run-options.ts'

export type RankingOptions = OutputOptions & Omit<ModelUse, 'model' | 'data'> & { readonly data?: string }

/** Adds a command that ranks a corpus with a model, or a run's own corpus with that run. */
export function addRankingCommand(program: Command, name: string, description: string): Command {
  const command = addRunCommand(program, name, description)
  const data = command.options.find((option) => option.name() === 'data')!.makeOptionMandatory(false)
  data.description += ' (default: the corpus that the run trained on)'
  return command.option('--lm <file>', 'an ARPA model, in place of the model’s own')
}

export function withProgress<Result>(
  rank: (onProgress: (share: number) => void) => Promise<Result>,
): Promise<Result> {
  const line = new ProgressLine()
  return rank((share) => line.follow('Listening', share)).finally(() => line.clear())
}
