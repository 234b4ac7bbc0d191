// A TextGrid, or one utterance of an MLF or CTM, as the window edits it. Times are seconds on the recording's axis.
import { z } from 'zod'
import { AudioSource } from './sound.ts'

export const Interval = z.object({
  start: z.number(),
  end: z.number(),
  text: z.string(),
  /** From 0 to 1, where the aligner placed it. */
  confidence: z.number().optional(),
})
export type Interval = z.output<typeof Interval>

export const AnnotationTier = z.object({
  name: z.string(),
  /** A point is an interval with no length. */
  points: z.boolean(),
  /** In order. Unless they are points they cover the whole annotation, and pauses have no text. */
  intervals: z.array(Interval).readonly(),
})
export type AnnotationTier = z.output<typeof AnnotationTier>

export const Annotation = z.object({
  key: z.string(),
  start: z.number(),
  end: z.number(),
  tiers: z.array(AnnotationTier).readonly(),
  audio: AudioSource.optional(),
})
export type Annotation = z.output<typeof Annotation>

export interface OpenedAnnotation {
  readonly annotation: Annotation
  /** The recording's length; 0 with none. */
  readonly seconds: number
  readonly warnings: readonly string[]
}
