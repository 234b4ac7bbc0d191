import { z } from 'zod'
import { scheduleOf } from './fields.ts'

const frameCount = z.int().min(0)

export const ReaderConfig = z.strictObject({
  context: z
    .tuple([frameCount, frameCount])
    .default([0, 0])
    .describe('Frames stacked before and after each frame'),
})
export type ReaderConfig = z.output<typeof ReaderConfig>

const count = z.int().min(1)

/** How a stage cuts the corpus into minibatches. */
export const MinibatchConfig = z.discriminatedUnion('mode', [
  z.strictObject({
    mode: z.literal('frames'),
    frames: scheduleOf(count).prefault(256).describe('Shuffled frames in a minibatch'),
  }),
  z.strictObject({
    mode: z.literal('utterances'),
    utterances: scheduleOf(count).prefault(4).describe('Whole utterances in a minibatch'),
  }),
  z.strictObject({
    mode: z.literal('truncated'),
    frames: scheduleOf(count).prefault(20).describe('Time steps in a minibatch'),
    channels: scheduleOf(count).prefault(32).describe('Utterances side by side'),
  }),
])
export type MinibatchConfig = z.output<typeof MinibatchConfig>
