import { z } from 'zod'
import { pathField, scheduleOf } from './fields.ts'

const count = z.int().min(1)
const contextFrames = z.int().min(0).max(1000)

export const contextField = z
  .tuple([contextFrames, contextFrames])
  .default([0, 0])
  .describe('Frames stacked before and after each frame')

/** How many frames one input row holds. */
export const stackedFrames = (context: readonly [before: number, after: number]): number =>
  context[0] + 1 + context[1]

export const inputDimField = count
  .optional()
  .describe('Expected size after stacking; with no context, an odd multiple of the file’s size implies one')

export const ReaderConfig = z.strictObject({
  context: contextField,
  dim: inputDimField,
  randomize: z
    .enum(['block', 'rolling', 'none'])
    .default('block')
    .describe('Shuffle chunks and then inside the window, only inside the window, or not at all'),
  window: count
    .max(2 ** 31 - 1)
    .default(1_440_000)
    .describe('Frames held in memory for shuffling; 360000 is an hour'),
  chunkFrames: count
    .optional()
    .describe('Frames read in one go (default: 90000, or a sixteenth of the window if that is less)'),
  maxUtteranceFrames: count.default(60_000).describe('Stages on whole utterances skip longer ones'),
  lengthTolerance: z
    .int()
    .min(0)
    .default(2)
    .describe('Features and labels that differ by up to this many frames are trimmed to the shorter'),
  frameShiftMs: z.number().positive().default(10).describe('Length of a frame, for the times in an MLF'),
  maxSkippedShare: z
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe(
      'Refuse a corpus in which a greater share of the utterances cannot be used; exclusions do not count',
    ),
  markBoundaries: z
    .boolean()
    .default(false)
    .describe('In label matrices, the first frame of each segment holds 2 in place of 1'),
  distribution: z
    .enum(['split', 'chunks'])
    .default('split')
    .describe('Parallel processes split each minibatch, or each reads only its own chunks'),
  readAhead: count.max(1024).default(8).describe('Minibatches prepared ahead of compute'),
  statisticsFrames: count
    .default(3_600_000)
    .describe('Means and deviations come from about this many frames, spread over the corpus'),
  priorFloor: z.number().positive().max(1).default(1e-6).describe('Lower class priors are raised to this'),
  pageFolder: pathField(
    'folder',
    'Holds parsed labels that are too large for memory (default: the temporary folder)',
  ).optional(),
})
export type ReaderConfig = z.output<typeof ReaderConfig>

const epochKeys = {
  epochFrames: count.optional().describe('Frames in an epoch (default: one sweep of the corpus)'),
  startFrame: z.int().min(0).optional().describe('Sample position at which the first epoch starts'),
}

export const MinibatchConfig = z.discriminatedUnion('mode', [
  z.strictObject({
    mode: z.literal('frames').describe('Shuffled single frames, for cross entropy on a DNN'),
    frames: scheduleOf(count).prefault(256).describe('Shuffled frames in a minibatch'),
    dropPartial: z.boolean().optional().describe('Leave out the short minibatch that ends a sweep or epoch'),
    ...epochKeys,
  }),
  z.strictObject({
    mode: z.literal('utterances').describe('Whole utterances, for any criterion and model'),
    utterances: scheduleOf(count).prefault(4).describe('Whole utterances in a minibatch'),
    frames: scheduleOf(count)
      .optional()
      .describe('In place of a count: as many utterances as fit in this many frames'),
    fillGaps: z
      .boolean()
      .optional()
      .describe('Give each counted utterance a channel, and put further ones behind the short ones'),
    bucket: count
      .optional()
      .describe('Sort each run of this many shuffled utterances by length, for fewer gaps'),
    ...epochKeys,
  }),
  z.strictObject({
    mode: z
      .literal('truncated')
      .describe('Utterances side by side, a few steps at a time, for cross entropy'),
    frames: scheduleOf(count).prefault(20).describe('Time steps in a minibatch'),
    channels: scheduleOf(count).prefault(32).describe('Utterances side by side'),
    carryState: z.boolean().optional().describe('Recurrent state carries on from one utterance to the next'),
    ...epochKeys,
  }),
])
export type MinibatchConfig = z.output<typeof MinibatchConfig>

const sample = z.int().min(0)

/** One walk along the time line. There is one in all, or one a process when each reads its own chunks. */
export const Lane = z.object({
  /** Where the next sequence is looked for. */
  next: sample,
  /** Sequences fetched and not finished, by slot: the position of each, and how many samples were delivered. */
  held: z.array(z.tuple([sample, sample]).nullable()),
})
export type Lane = z.output<typeof Lane>

/** A place to resume reading from. It is the same in every parallel process. `{ sample }` alone starts afresh there. */
export const ReaderPosition = z.object({
  /** Frames before the next fetch, on a time line of sweeps laid end to end. */
  sample,
  lanes: z.array(Lane).optional(),
})
export type ReaderPosition = z.output<typeof ReaderPosition>
