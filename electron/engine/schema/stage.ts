import { z } from 'zod'
import { CriterionConfig } from './criterion.ts'
import { OptimizerConfig } from './optimizer.ts'
import { MinibatchConfig } from './reader.ts'

export const StageConfig = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z0-9][\w-]*$/i, 'Use letters, digits, - and _')
    .describe('Names the stage in records and plots'),
  criterion: CriterionConfig,
  epochs: z.int().min(1).default(10).describe('Epochs to train'),
  minibatch: MinibatchConfig.prefault({ mode: 'utterances' }),
  optimizer: OptimizerConfig.prefault({ kind: 'adam' }),
})
export type StageConfig = z.output<typeof StageConfig>
