import { z } from 'zod'
import { CriterionConfig } from './criterion.ts'
import { ModelConfig } from './model.ts'
import { OptimizerConfig } from './optimizer.ts'
import { MinibatchConfig } from './reader.ts'

export const StageConfig = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z0-9][\w-]*$/i, 'Use letters, digits, - and _')
    .describe('Names the stage in records and plots'),
  criterion: CriterionConfig.describe('What the stage optimises'),
  epochs: z.int().min(1).default(10).describe('Epochs to train'),
  minibatch: MinibatchConfig.prefault({ mode: 'utterances' }).describe(
    'How the corpus is cut into minibatches',
  ),
  optimizer: OptimizerConfig.prefault({ kind: 'adam' }).describe('How gradients change the weights'),
  patience: z
    .int()
    .min(1)
    .optional()
    .describe('Stop early after this many epochs with no gain on held-out data'),
  average: z
    .number()
    .positive()
    .optional()
    .describe('Score and hand on a running average of the weights, over about this many epochs'),
  revertIfWorse: z
    .boolean()
    .default(true)
    .describe('Hand on the model that the stage began with, if training has raised its word errors on dev'),
  model: ModelConfig.optional().describe(
    'In place of the job’s model. Weights of the same name and shape carry over',
  ),
})
export type StageConfig = z.output<typeof StageConfig>
