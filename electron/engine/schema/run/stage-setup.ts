// stages/<name>/setup.json: what a stage was trained on, so that its model can be used without reading the corpus.
import { z } from 'zod'
import { CorpusConfig, targetUnits } from '../job/corpus.ts'
import { ModelConfig } from '../job/model.ts'

export const StageSetup = z.object({
  /** As the reader got it: with the features, alignments and lattices that the job made. */
  corpus: CorpusConfig,
  model: ModelConfig,
  /** `dim` is after context stacking. */
  inputs: z.array(
    z.object({
      name: z.string(),
      dim: z.int(),
      context: z.tuple([z.int().min(0), z.int().min(0)]).readonly(),
    }),
  ),
  /** `classes` is the size of the output, which a label-to-target map makes differ from the number of names. */
  outputs: z.array(
    z.object({
      name: z.string(),
      classes: z.int(),
      classNames: z.array(z.string()).readonly(),
      /** CTC only, like the next two. */
      blank: z.int().optional(),
      /** The class that stands between words. */
      separator: z.int().nullable().optional(),
      unit: z.enum([...targetUnits, 'states']).optional(),
    }),
  ),
  /** The folder of features that the job computed, whose index says where each utterance's sound is. */
  preparedFeatures: z.string().optional(),
})
export type StageSetup = z.output<typeof StageSetup>
