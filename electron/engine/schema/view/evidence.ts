// Everything that can be shown about one utterance. `diagnosis/evidence.ts` computes it from a run folder.
import { z } from 'zod'
import type { CriterionConfig } from '../job/criterion.ts'
import type { Outcome } from '../outcome.ts'

/** Criterion settings to try in place of the stage's. Those that the criterion lacks are ignored. */
export const WhatIf = z.strictObject({
  amf: z.number().positive().optional(),
  lmf: z.number().optional(),
  wp: z.number().optional(),
  boost: z.number().min(0).optional(),
  delay: z.int().min(0).optional(),
})
export type WhatIf = z.output<typeof WhatIf>

export const EvidenceRequest = z.strictObject({
  stage: z.string(),
  key: z.string(),
  /** The step of the checkpoint whose weights to use (default: the newest). A run of stored scores ignores it. */
  step: z.int().min(0).optional(),
  whatIf: WhatIf.optional(),
})
export type EvidenceRequest = z.output<typeof EvidenceRequest>

/** Row-major, one row a frame. */
export interface FrameMatrix {
  readonly rows: number
  readonly cols: number
  readonly data: Float32Array
}

/** A labelled stretch of the utterance, in seconds from its start. */
export interface Span {
  readonly label: string
  readonly start: number
  readonly end: number
}

/** Where the utterance's sound is. `start` and `end` are seconds into the file (default: all of it). */
export interface AudioSource {
  readonly file: string
  readonly start?: number
  readonly end?: number
}

/** The network's outputs. */
export interface ClassInventory {
  readonly names: readonly string[]
  /** CTC only. */
  readonly blank?: number
  /** For HMM states: the phone of each class. Absent where a class is itself a phone or a character. */
  readonly phones?: readonly string[]
}

/** What the corpus says that the utterance holds. */
export interface Reference {
  /** The transcript; empty if the corpus has none. */
  readonly words: readonly string[]
  /** CTC: the target classes, without blanks. */
  readonly targets?: Int32Array
  /** CTC: for each target, the index of its word in `words`; -1 for one between words. */
  readonly wordOfTarget?: Int32Array
  /** CTC with a delay constraint: for each target, the last output frame at which it may be emitted. */
  readonly lastAllowedFrames?: Int32Array
  /** A class for each output frame, where the corpus has frame labels. */
  readonly path?: Int32Array
  /** Timed phones and words, where the labels give them. */
  readonly phoneSpans?: readonly Span[]
  readonly wordSpans?: readonly Span[]
}

/** A lattice's arcs as parallel columns, in topological order. An arc covers output frames [start, end). */
export interface LatticeArcs {
  /** An arc's word or, in a lattice without words, its phones. */
  readonly labels: readonly string[]
  readonly hasWords: boolean
  /** An index into `labels`. */
  readonly label: Int32Array
  readonly fromNode: Int32Array
  readonly toNode: Int32Array
  readonly startFrame: Int32Array
  readonly endFrame: Int32Array
  /** From 0 to 1. */
  readonly posterior: Float32Array
  /** 1 for the arcs of the best path. */
  readonly onBestPath?: Uint8Array
}

export interface Evidence {
  readonly key: string
  /** The stage's criterion, with the what-if settings applied. */
  readonly criterion: CriterionConfig
  /** The checkpoint used; absent for stored scores. */
  readonly step?: number
  /** Seconds from one row to the next: of `features`, and of everything else (after subsampling). */
  readonly featureSeconds: number
  readonly frameSeconds: number
  readonly audio?: AudioSource
  /** [input frames, dim], without the context window. */
  readonly features?: FrameMatrix
  readonly classes: ClassInventory
  readonly reference: Reference
  /** As training would record it now. Its `path` is the best path: for CTC, the forced alignment of the targets. */
  readonly outcome: Outcome
  /** [output frames, classes]: the softmax of the scores. An utterance that the criterion skips may still have it. */
  readonly posteriors?: FrameMatrix
  /** [output frames, classes]: CTC occupancy, or denominator gammas. */
  readonly occupancy?: FrameMatrix
  /** [output frames, classes]: the objective's gradient by the scores. Positive pushes a class up. */
  readonly errorSignal?: FrameMatrix
  /** MMI: 1 for each output frame that gives no gradient. */
  readonly dropped?: Uint8Array
  readonly lattice?: LatticeArcs
  /** Beam training: [frames, beamSize, 2], best first: each prefix's state, and its parent's slot (-1 for none). */
  readonly beam?: Int32Array
}

/** An open run. Keeps the corpus and the last checkpoint's model loaded, so that a second request is quick. */
export interface EvidenceSource {
  evidence(request: EvidenceRequest): Promise<Evidence>
  close(): void
}
