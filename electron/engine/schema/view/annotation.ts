// A TextGrid, or one utterance of an MLF or CTM, as the window edits it. Times are seconds on the recording's axis.
import { z } from 'zod'
import { AudioSource } from './sound.ts'

const stretch = { start: z.number(), end: z.number() }

export const Interval = z.object({
  ...stretch,
  text: z.string(),
  /** From 0 to 1, where the aligner placed it and nobody has changed it since. */
  confidence: z.number().optional(),
  /** Realigning leaves its start where it is. */
  pinned: z.boolean().optional(),
})
export type Interval = z.output<typeof Interval>

export const AnnotationTier = z.object({
  name: z.string(),
  /** A point is an interval with no length. */
  points: z.boolean(),
  /** In order. Unless they are points they leave no gap, and pauses have no text. */
  intervals: z.array(Interval).readonly(),
  /** The tier's own stretch of time, where that is not the annotation's. */
  domain: z.object(stretch).optional(),
})
export type AnnotationTier = z.output<typeof AnnotationTier>

/** A place where the aligner is unsure. `tier` names the words that it is about. */
export const Doubt = z.object({ ...stretch, reason: z.string(), tier: z.string().optional() })
export type Doubt = z.output<typeof Doubt>

export const Annotation = z.object({
  key: z.string(),
  ...stretch,
  tiers: z.array(AnnotationTier).readonly(),
  /** Worst first. */
  doubtful: z.array(Doubt).readonly(),
})
export type Annotation = z.output<typeof Annotation>

/** A TextGrid on disk. `stamp` changes when another program writes it. */
export const GridFile = z.object({ file: z.string(), stamp: z.string() })
export type GridFile = z.output<typeof GridFile>

/** An annotation that is being worked on. */
export const AnnotationDocument = z.object({
  id: z.string(),
  annotation: Annotation,
  /** Absent if there is no recording that can be played. */
  recording: z.object({ audio: AudioSource, seconds: z.number() }).optional(),
  /** Where saving puts it. Absent until it has been a TextGrid. */
  home: GridFile.optional(),
  /** The aligner that made it, which realigning then uses too. */
  model: z.string().optional(),
  isSaved: z.boolean(),
  warnings: z.array(z.string()).readonly(),
})
export type AnnotationDocument = z.output<typeof AnnotationDocument>

/** A line in the list of documents. */
export const DocumentListing = z.object({
  id: z.string(),
  key: z.string(),
  seconds: z.number(),
  doubts: z.int(),
  isSaved: z.boolean(),
})
export type DocumentListing = z.output<typeof DocumentListing>

/** Words to be aligned between two times. Each pin fixes a boundary between two of their phones. */
export const StretchRequest = z.strictObject({
  ...stretch,
  text: z.string(),
  pins: z.array(z.strictObject({ seconds: z.number(), before: z.string(), after: z.string() })).readonly(),
})
export type StretchRequest = z.output<typeof StretchRequest>

/** Pauses are left out. */
export interface AlignedStretch {
  readonly words: readonly Interval[]
  readonly phones: readonly Interval[]
  readonly doubtful: readonly Doubt[]
}

export const bundledAligner = 'english'

export interface AlignerStatus {
  /** From 0 to 1, while recordings are being aligned. */
  readonly progress?: number
  /** Those with unsaved work, and those that were saved since the app started, oldest first. */
  readonly documents: readonly DocumentListing[]
  /** The id of the last alignment's first document. The fields below are of that alignment too. */
  readonly first?: string
  readonly skipped: readonly { readonly key: string; readonly reason: string }[]
  readonly notes: readonly string[]
  readonly error?: string
}
