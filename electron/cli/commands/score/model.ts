import type { Command } from 'commander'
import { scoreModel } from '../../../engine/diagnosis/scores/score-model.ts'
import type { ModelUse } from '../../../engine/stages/models/model-use.ts'
import { type OutputOptions } from '../../options.ts'
import { addRunCommand } from '../speech/run-options.ts'
import { printScores } from './shared.ts'

interface Options extends OutputOptions, Omit<ModelUse, 'model'> {
  readonly out?: string
}

async function score(model: string, options: Options): Promise<void> {
  const report = await scoreModel({ ...options, model }, options.out)
  printScores(options, report, ({ objective }) => ({ loss: -objective, objective }))
}

export function addModelCommand(parent: Command): void {
  addRunCommand(parent, 'model', 'a CTC model’s loss on each utterance of a corpus')
    .option('--out <folder>', 'keep its scores there, as a folder that the window can open')
    .action(score)
}
