// What a checkpoint holds besides its tensors.
import { z } from 'zod'
import { ReaderPosition } from '../job/reader.ts'

/** Sums over the part of an epoch that is done. */
export const EpochTotals = z.object({
  objective: z.number(),
  /** Of the utterances that were scored. */
  frames: z.int(),
  /** Of all that the reader delivered. */
  framesRead: z.int(),
  seconds: z.number(),
  skipped: z.int(),
})
export type EpochTotals = z.output<typeof EpochTotals>

/** How far a stage has come. Shuffling and dropout follow from the seed and these counts, so no random state is kept. */
export const StageProgress = z.object({
  /** The epoch to go on with, from 1. */
  epoch: z.int(),
  /** Absent at an epoch's start. */
  position: ReaderPosition.optional(),
  /** What `position` holds good for. `digest` is of the utterances' keys and lengths. Early releases stored none. */
  reading: z.object({ utterances: z.int(), digest: z.string(), ranks: z.int() }).optional(),
  totals: EpochTotals,
  /** Updates applied in this stage. */
  updates: z.int(),
  /** Steps in a row whose update could not be applied. */
  failedSteps: z.int(),
  /** What halving has left of the learning rate. */
  rateFactor: z.number(),
  /** The last epoch's score, by which halving judges the next. Higher is better. */
  lastScore: z.number().optional(),
  /** The epoch that did best on held-out data. Epoch 0 stands for the weights that the stage began with. */
  best: z.object({ epoch: z.int(), step: z.int(), score: z.number() }).optional(),
  /** The objective a frame of the first update, against which divergence is judged. */
  firstObjective: z.number().optional(),
  /** The first step far below `firstObjective` since the last epoch that was not. */
  fall: z.object({ epoch: z.int(), step: z.int(), rate: z.number() }).optional(),
  finished: z.boolean(),
})
export type StageProgress = z.output<typeof StageProgress>

export const LogLengths = z.object({ records: z.int(), steps: z.int(), epochs: z.int() })
export type LogLengths = z.output<typeof LogLengths>

export const CheckpointState = z.object({
  formatVersion: z.int(),
  /** An index into the job's stages. */
  stage: z.int(),
  step: z.int(),
  progress: StageProgress,
  /** For each earlier stage, the step of the checkpoint that is its result. */
  results: z.array(z.int()),
  /** In bytes. Resuming cuts the logs back to these. */
  logs: LogLengths,
})
export type CheckpointState = z.output<typeof CheckpointState>
