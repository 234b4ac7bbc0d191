// What a run folder holds. docs/reference/runs.md describes the files.
import { z } from 'zod'
import { Scored, Skipped } from '../outcome.ts'

export const runFormatVersion = 1

/** run.json, written once. The resolved job is beside it in job.yaml. */
export const RunManifest = z.object({
  formatVersion: z.int(),
  /** The release that made the folder. */
  latticework: z.string(),
  createdAt: z.iso.datetime(),
  /**
   * `scores` is a folder made by `latticework score`: stored scores stand in for a model.
   * A `log` is written by a training loop in Python, and has no job.
   */
  kind: z.enum(['training', 'scores', 'log']),
})
export type RunManifest = z.output<typeof RunManifest>

/** Epochs count from 1 within a stage; steps count from 1 through the whole run. */
const moment = { stage: z.string(), epoch: z.int(), step: z.int() }
/** `frames` counts input frames, before any subsampling. */
const utterance = { ...moment, key: z.string(), frames: z.int() }

/** A line of records.jsonl: one utterance in one epoch. `path`, if present, is the line's last field. */
export const UtteranceRecord = z.discriminatedUnion('status', [
  z.object({ ...utterance, ...Scored.shape }),
  z.object({ ...utterance, ...Skipped.shape }),
])
export type UtteranceRecord = z.output<typeof UtteranceRecord>

/** A line of steps.jsonl: one minibatch. `objective` is a frame's mean. */
export const StepRecord = z.object({ ...moment, frames: z.int(), objective: z.number(), rate: z.number() })
export type StepRecord = z.output<typeof StepRecord>

/** A line of epochs.jsonl. `objective` is a frame's mean; `step` is the epoch's last. */
export const EpochRecord = z.object({
  ...moment,
  objective: z.number(),
  frames: z.int(),
  seconds: z.number(),
  skipped: z.int(),
  dev: z.object({ objective: z.number().optional(), errorRate: z.number().optional() }).optional(),
})
export type EpochRecord = z.output<typeof EpochRecord>

/** `interrupted` is never written: it is how a reader sees a run whose writer died. */
export const RunState = z.enum(['running', 'paused', 'stopped', 'finished', 'failed', 'interrupted'])
export type RunState = z.output<typeof RunState>

/** status.json, replaced up to five times a second while the job runs. */
export const RunStatus = z.object({
  state: RunState,
  /** Changes whenever a writer opens the run, which may cut the logs back: a follower must then read them anew. */
  session: z.string(),
  updatedAt: z.iso.datetime(),
  /** What the job is doing, in words: "Computing features", "Training". */
  activity: z.string(),
  stage: z.string().optional(),
  epoch: z.int().optional(),
  step: z.int(),
  /** From 0 to 1: of the epoch while training, otherwise of the activity. */
  activityProgress: z.number(),
  /** From 0 to 1, of the whole job. */
  progress: z.number(),
  framesPerSecond: z.number().optional(),
  secondsLeft: z.number().optional(),
  device: z.string().optional(),
  /** What was done about imperfect input, and other things that the user should know. */
  notes: z.array(z.string()),
  /** Those of the notes that change what the run's result is worth, such as that a stage diverged. */
  warnings: z.array(z.string()).optional(),
  error: z.string().optional(),
})
export type RunStatus = z.output<typeof RunStatus>
