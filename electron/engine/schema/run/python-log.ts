// The files that resources/python/latticework_log.py writes besides a run's usual logs.
import { z } from 'zod'

/** The one stage of a log. */
export const loggedStage = 'training'

/** log.json, which stands in place of a job. */
export const LogSettings = z.object({
  name: z.string(),
  tokens: z.array(z.string()).nullable(),
  blank: z.int().min(0),
  frameSeconds: z.number().positive().nullable(),
  /** That the loop means to train. */
  epochs: z.int().nullable(),
})
export type LogSettings = z.output<typeof LogSettings>

/** A line of utterances.jsonl: what an utterance's target and sound have been since `step`. */
export const LoggedUtterance = z.object({
  key: z.string(),
  step: z.int(),
  labels: z.array(z.int()).optional(),
  text: z.string().optional(),
  audio: z.object({ file: z.string(), start: z.number().optional(), end: z.number().optional() }).optional(),
})
export type LoggedUtterance = z.output<typeof LoggedUtterance>
