import { z } from 'zod'

const size = z.int().min(1)

export const ModelConfig = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('dnn'),
    layers: size.default(3).describe('Hidden layers'),
    width: size.default(512).describe('Units in a hidden layer'),
    activation: z.enum(['sigmoid', 'tanh', 'relu']).default('relu').describe('Hidden non-linearity'),
  }),
])
export type ModelConfig = z.output<typeof ModelConfig>
