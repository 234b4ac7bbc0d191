// stages/scores/scores.json, in a folder made by `latticework score`: what its job has no keys for.
import { z } from 'zod'
import { standardClock } from '../frame-clock.ts'

export const scoreValues = ['logits', 'probabilities'] as const

export const StoredScores = z.object({
  /** CTC's target, for a lone matrix, and the first frame of each label. */
  labels: z.array(z.int()).optional(),
  starts: z.array(z.int()).optional(),
  /** Lattice-free MMI's two acceptors, as files. */
  graphs: z.object({ numerator: z.string(), denominator: z.string() }).optional(),
  /** A recording, for a lone matrix, or a corpus. */
  audio: z.string().optional(),
  /** Probabilities are turned into their logs. */
  values: z.enum(scoreValues).default('logits'),
  /** What is wrong with all of the scores, to be said beside each utterance. */
  warnings: z.array(z.string()).default([]),
  /** From one row of the scores to the next. */
  frameSeconds: z.number().positive().default(standardClock.shiftSeconds),
})
export type StoredScores = z.output<typeof StoredScores>
