import { z } from 'zod'
import { CorpusConfig } from './corpus.ts'
import { deviceChoices, precisions } from '../device.ts'
import { FeatureConfig } from './features.ts'
import { pathField } from './fields.ts'
import { ModelConfig } from './model.ts'
import { ReaderConfig } from './reader.ts'
import { DecodingConfig, HmmConfig } from './search.ts'
import { StageConfig } from './stage.ts'

export const jobFormatVersion = 1

export const Job = z.strictObject({
  version: z
    .literal(
      jobFormatVersion,
      `This release reads version ${jobFormatVersion}; a newer job needs a newer Latticework`,
    )
    .default(jobFormatVersion)
    .describe('Version of the job format'),
  name: z.string().min(1).default('job').describe('Names the run'),
  description: z.string().optional().describe('A note on what the job is for'),
  seed: z.int().min(0).default(1).describe('Seeds the weights, shuffling and dropout'),
  device: z.enum(deviceChoices).default('auto').describe('Where to compute'),
  threads: z.int().min(1).max(1024).optional().describe('CPU threads (default: one a core)'),
  precision: z.enum(precisions).default('float32').describe('Element type of weights and activations'),
  products: z
    .enum(['exact', 'bfloat16'])
    .default('exact')
    .describe(
      'Matrix products may round float32 operands to bfloat16, where the processor or cuBLAS is faster so',
    ),
  corpus: CorpusConfig.describe('What to train on: recordings, or ready-made features'),
  features: FeatureConfig.prefault({}).describe(
    'How recordings become features. Ready-made features take only SpecAugment from here',
  ),
  reader: ReaderConfig.prefault({}).describe('How frames reach the model'),
  model: ModelConfig.prefault({ kind: 'dnn' }).describe('The network that the stages train'),
  hmm: HmmConfig.prefault({}).describe('How a job on recordings makes its own HMMs and lattices'),
  decoding: DecodingConfig.prefault({}).describe('How recordings are recognised and their errors counted'),
  startFrom: z
    .strictObject({
      run: pathField('folder', 'The run folder'),
      stage: z.string().optional().describe('Its stage (default: the last)'),
      step: z.int().min(0).optional().describe('The step of its checkpoint (default: the stage’s best)'),
    })
    .optional()
    .describe('Take the first weights from another run'),
  stages: z
    .array(StageConfig)
    .min(1)
    .describe('Trained in order; each starts from the weights of the one before'),
  checkpoints: z
    .strictObject({
      everySeconds: z.number().positive().default(300).describe('Time between checkpoints inside an epoch'),
      keep: z.int().min(3).default(24).describe('Older checkpoints are thinned out to about this many'),
    })
    .prefault({})
    .describe('They let a run resume, and the inspector replay it'),
})
/** A job with every default filled in. */
export type Job = z.output<typeof Job>
/** A job as a user writes it. */
export type JobInput = z.input<typeof Job>
