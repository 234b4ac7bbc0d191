// Every request that the window can make. The main process checks each payload against its schema here.
import { z } from 'zod'
import type { CorpusCheck } from '../engine/schema/job/corpus.ts'
import type { Job } from '../engine/schema/job/job.ts'
import type { RunState, RunStatus } from '../engine/schema/run/run.ts'
import { SetName } from '../engine/schema/utterance-id.ts'
import type { CorpusRanking, Ranking } from '../engine/schema/view/suspects.ts'
import { RunCursor, type RunListing, type RunUpdate } from '../engine/schema/view/view.ts'
import type { WordErrors } from '../engine/schema/view/word-errors.ts'
import { inspectorRequestSchemas, type InspectorResponses } from './inspector-requests.ts'
import { type DraftReview, type JobForm, WrittenJob } from './job-form.ts'

export const themeChoices = ['system', 'light', 'dark'] as const
export type ThemeChoice = (typeof themeChoices)[number]

/** What a dropped or chosen path holds. */
export type PathContent = 'run' | 'job' | 'recordings' | 'scores' | 'model' | 'annotation' | 'audio'

const path = z.string().min(1)
const pixels = z.int().min(0)
const nothing = z.strictObject({})
const ofRun = z.strictObject({ folder: path })

export const requestSchemas = {
  'app/launch-paths': nothing,
  'app/theme': z.strictObject({ theme: z.enum(themeChoices) }),
  'app/save-picture': z.strictObject({ name: z.string(), png: z.instanceof(Uint8Array) }),
  'app/capture': z.strictObject({
    area: z.strictObject({ x: pixels, y: pixels, width: pixels, height: pixels }),
  }),
  /** The dialog opens at `near`, or else where the last one closed. */
  'path/pick': z.strictObject({
    kind: z.enum(['file', 'folder']),
    title: z.string(),
    near: z.string().optional(),
  }),
  'path/identify': z.strictObject({ path }),
  'job/form': nothing,
  'job/review': WrittenJob,
  'job/check': WrittenJob,
  'job/check-progress': nothing,
  'job/stop-check': nothing,
  'job/open': z.strictObject({ file: path }),
  'job/save': WrittenJob,
  'job/start': WrittenJob,
  'job/start-demo': nothing,
  'runs/list': nothing,
  'runs/move-home': ofRun,
  'runs/add': ofRun,
  'run/update': ofRun.extend({ cursor: RunCursor.optional() }),
  'run/control': ofRun.extend({ action: z.enum(['pause', 'resume', 'stop', 'startNow']) }),
  'run/checkpoint': ofRun,
  'run/reveal': ofRun,
  'run/suspects': ofRun.extend({ rehear: z.boolean() }),
  'run/word-errors': ofRun.extend({ stage: z.string() }),
  'run/export': ofRun,
  'cleaning/rank': z.strictObject({
    model: path,
    data: path.optional(),
    lexicon: path.optional(),
    lm: path.optional(),
  }),
  'cleaning/progress': nothing,
  'cleaning/stop': nothing,
  /** An edit is a key with its new transcript, or with null to leave it out. */
  'cleaning/save': z.strictObject({
    data: path,
    edits: z.array(z.tuple([z.string(), z.string().nullable()])),
    set: SetName.optional(),
  }),
  'table/export': z.strictObject({
    name: z.string(),
    rows: z.array(z.array(z.union([z.string(), z.number(), z.null()]))),
  }),
  'scores/open': z.strictObject({
    scores: path,
    transcripts: path,
    tokens: path,
    audio: path.optional(),
    blank: z.int().min(0).optional(),
    lexicon: path.optional(),
    frameMs: z.number().positive().optional(),
  }),
  'scores/of-model': z.strictObject({
    model: path,
    data: path,
    tokens: path.optional(),
    lexicon: path.optional(),
    blank: z.int().min(0).optional(),
  }),
  'scores/progress': nothing,
  'scores/stop': nothing,
  ...inspectorRequestSchemas,
} satisfies Record<keyof Responses, z.ZodType>

/** The path that the user chose in a dialog; undefined if they cancelled. */
type ChosenPath = string | undefined

/** Two are never stored: a `queued` run waits for its turn in this app, and a `lost` one can no longer be read. */
export type ShownState = RunState | 'queued' | 'lost'

export interface ShownStatus extends Omit<RunStatus, 'state'> {
  readonly state: ShownState
  /** Of a queued run: the jobs that are running, or wait before it. */
  readonly jobsAhead?: number
}

export type Shown<Run extends { status: RunStatus }> = Omit<Run, 'status'> & { readonly status: ShownStatus }

/** Of long work. `share` and `secondsLeft` are of the activity alone. */
export interface Progress {
  readonly activity: string
  readonly share: number
  readonly secondsLeft?: number
}

export interface Responses extends InspectorResponses {
  'app/launch-paths': string[]
  'app/theme': void
  'app/save-picture': ChosenPath
  /** A part of the window, as a PNG. */
  'app/capture': Uint8Array<ArrayBuffer>
  'path/pick': ChosenPath
  'path/identify': PathContent
  'job/form': JobForm
  'job/review': DraftReview
  'job/check': CorpusCheck
  'job/check-progress': Progress
  'job/stop-check': void
  'job/open': WrittenJob
  /** The job as it was saved; undefined if the user cancelled. */
  'job/save': WrittenJob | undefined
  /** The new run's folder. */
  'job/start': string
  'job/start-demo': string
  /** Newest first. New runs go under `home`. */
  'runs/list': { home: string; runs: Shown<RunListing>[] }
  'runs/move-home': void
  /** Puts a run from anywhere in the list, and gives its job. */
  'runs/add': Job
  /** `isOurs`: this app writes the run or has it queued, and so can pause and stop it. */
  'run/update': Shown<RunUpdate> & { isOurs: boolean }
  'run/control': void
  /** The step of a new checkpoint of the live weights. */
  'run/checkpoint': number
  'run/reveal': void
  'run/suspects': Ranking
  /** Undefined until the stage has finished. */
  'run/word-errors': WordErrors | undefined
  'run/export': ChosenPath
  'cleaning/rank': CorpusRanking
  'cleaning/progress': Progress
  'cleaning/stop': void
  /** Undefined if the user cancelled. */
  'cleaning/save': { out: string; notes: readonly string[] } | undefined
  'table/export': ChosenPath
  /** The folder of a run that holds the scores. */
  'scores/open': string
  'scores/of-model': string
  'scores/progress': Progress
  'scores/stop': void
}

export type Channel = keyof Responses
export type Payload<Name extends Channel> = z.output<(typeof requestSchemas)[Name]>
