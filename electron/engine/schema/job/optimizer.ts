import { z } from 'zod'
import { scheduleOf } from './fields.ts'

const nonNegative = z.number().min(0)
const fraction = nonNegative.lt(1)

const shared = {
  decay: z
    .enum(['none', 'cosine', 'halving'])
    .default('none')
    .describe('Lowers the rate smoothly over the stage, or halves it after an epoch that gains little'),
  warmupSteps: z.int().min(0).default(0).describe('Steps over which the rate climbs from zero'),
  clip: z.number().positive().optional().describe('Limit on the gradient, for each frame of the minibatch'),
  clipBy: z.enum(['norm', 'parameter-norm', 'element']).default('norm').describe('What the limit applies to'),
}

const adamKeys = {
  rate: scheduleOf(nonNegative).prefault(0.001).describe('Learning rate'),
  beta1: fraction.default(0.9).describe('Decay of the gradient’s mean'),
  beta2: fraction.default(0.999).describe('Decay of the gradient’s square'),
  epsilon: z.number().positive().default(1e-8).describe('Added to the divisor'),
  weightDecay: nonNegative.default(0).describe('Decoupled weight decay'),
}

export const OptimizerConfig = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('sgd').describe('Gradient descent with momentum, in CNTK’s terms'),
    rate: scheduleOf(nonNegative)
      .prefault(0.001)
      .describe('Learning rate, applied to the gradient summed over frames'),
    ratePer: z
      .enum(['frame', 'minibatch'])
      .default('frame')
      .describe('A rate per minibatch is divided by the minibatch size'),
    momentum: scheduleOf(nonNegative).prefault(0.9).describe('Momentum'),
    momentumAs: z
      .enum(['per-step', 'per-minibatch', 'per-frame', 'time-constant'])
      .default('per-step')
      .describe('How momentum is given; all but per-step are CNTK’s forms'),
    unitGain: z.boolean().default(true).describe('Scale the gradient by 1 - momentum, as CNTK does'),
    nesterov: z.boolean().default(false).describe('Nesterov’s look-ahead'),
    l1: nonNegative.default(0).describe('L1 weight for each frame'),
    l2: nonNegative.default(0).describe('L2 weight for each frame'),
    ...shared,
  }),
  z.strictObject({
    kind: z.literal('adam').describe('Adam with decoupled weight decay'),
    ...adamKeys,
    ...shared,
  }),
  z.strictObject({
    kind: z
      .literal('muon')
      .describe('Momentum with its singular values evened out for hidden matrices, and Adam for the rest'),
    ...adamKeys,
    momentum: fraction.default(0.9).describe('Decay of the hidden matrices’ momentum'),
    ...shared,
  }),
])
export type OptimizerConfig = z.output<typeof OptimizerConfig>
