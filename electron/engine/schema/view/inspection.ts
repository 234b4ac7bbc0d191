// One utterance of a run, as the inspector shows it. All of it comes from one set of weights.
import { z } from 'zod'
import type { FrameClock } from '../frame-clock.ts'
import type { Outcome } from '../outcome.ts'
import type { Correction } from '../run/corrections.ts'
import type { AudioSource } from './sound.ts'
import type { Track } from './tracks.ts'

/** A setting of the criterion that the user can try other values of. */
export interface Dial {
  readonly key: string
  readonly label: string
  readonly least: number
  readonly most: number
  readonly step: number
  /** Absent if the stage trains without it. */
  readonly trained?: number
}

export const DialValues = z.record(z.string(), z.number())
export type DialValues = z.output<typeof DialValues>

/** Says which utterance to show, and at which moment of training. */
export const UtteranceAddress = z.strictObject({
  folder: z.string(),
  stage: z.string(),
  /** As the run's records have it. */
  key: z.string(),
  /** The record that the user chose, counted from 0. */
  record: z.int().min(0).optional(),
  /** Of the checkpoint. Default: the first after `record` in its epoch or, with no record, the stage's newest. */
  step: z.int().min(0).optional(),
  /** Show only what `record` holds, and use no checkpoint. */
  asRecorded: z.boolean().optional(),
  dials: DialValues.optional(),
  /** Changes when the run is corrected or its corpus is found, so that nothing from before is used again. */
  revision: z.int().optional(),
})
export type UtteranceAddress = z.output<typeof UtteranceAddress>

/** Where everything in an inspection comes from: a checkpoint, a record of training, or another toolkit's scores. */
export type Moment =
  { readonly kind: 'checkpoint'; readonly step: number } | { readonly kind: 'recorded' | 'stored' }

export interface Inspection {
  /** Tied to the checkpoint that was used, so that the tiles of its maps match. */
  readonly address: UtteranceAddress
  readonly moment: Moment
  /** Of the record that the address names. */
  readonly recorded?: { readonly epoch: number; readonly step: number; readonly outcome: Outcome }
  readonly seconds: number
  /** Of the features, before any subsampling. */
  readonly frames: number
  /** Absent if there is no recording that can be played. */
  readonly audio?: AudioSource
  /** The file that the corpus names for it, if that is gone. */
  readonly missingAudio?: string
  readonly outcome: Outcome
  /** As typed. `corpus` is without the correction; `isUsed` is false where training reads only frame labels. */
  readonly transcript: { readonly corpus: readonly string[]; readonly isUsed: boolean }
  readonly correction?: Correction
  /** The model's free choice, where it has one. */
  readonly recognised?: string
  readonly tracks: readonly Track[]
  /** The tier whose boundaries training follows, and the frames that they can lie between. */
  readonly pinnable?: { readonly track: string; readonly clock: FrameClock }
  readonly dials: readonly Dial[]
  /** What the user should know before trusting the picture. */
  readonly warnings: readonly string[]
}

export const alignmentFormats = ['textgrid', 'ctm', 'mlf'] as const
export type AlignmentFormat = (typeof alignmentFormats)[number]
