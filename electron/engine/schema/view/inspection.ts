// One utterance as the inspector draws it: evidence, turned into tiers and pictures on one time axis.
import { z } from 'zod'
import type { CriterionConfig } from '../job/criterion.ts'
import { EvidenceRequest, type Span } from './evidence.ts'
import type { Outcome } from '../outcome.ts'

/** An utterance of a run. With `record`, the outcome and the model's tiers are those of that moment of training. */
export const RunSubject = z.strictObject({
  kind: z.literal('run'),
  folder: z.string(),
  ...EvidenceRequest.shape,
  /** Counts the run's records from 0. Unless `step` is given, heat maps come from the nearest checkpoint. */
  record: z.int().min(0).optional(),
})
export type RunSubject = z.output<typeof RunSubject>

/** An utterance of an MLF, CTM or TextGrid. `audio` is its recording, or a folder of recordings named by key. */
export const AnnotationSubject = z.strictObject({
  kind: z.literal('annotation'),
  file: z.string(),
  audio: z.string().optional(),
  key: z.string(),
})
export type AnnotationSubject = z.output<typeof AnnotationSubject>

export const Subject = z.discriminatedUnion('kind', [RunSubject, AnnotationSubject])
export type Subject = z.output<typeof Subject>

export interface Segment extends Span {
  /** From 0 to 1: the model's mean belief in the label over the segment. */
  readonly confidence?: number
  /** The other side (reference or model) has something else here. */
  readonly disputed?: boolean
}

export interface Tier {
  /** `reference` is the corpus's word; `aligned`, the transcript as the model places it; `recognised`, its free choice. */
  readonly source: 'reference' | 'aligned' | 'recognised'
  readonly level: 'words' | 'phones' | 'letters' | 'states'
  /** A name that the tier came with, as in a TextGrid. */
  readonly title?: string
  /** In time order, and never overlapping. */
  readonly segments: readonly Segment[]
}

export const mapKinds = ['spectrogram', 'features', 'posteriors', 'occupancy', 'error', 'trellis'] as const
export type MapKind = (typeof mapKinds)[number]

/** A lattice's arcs, most probable first. Arcs that differ only in their nodes are one, with the sum of their posteriors. */
export interface LatticePicture {
  readonly labels: readonly string[]
  readonly label: Int32Array
  readonly start: Float32Array
  readonly end: Float32Array
  readonly posterior: Float32Array
  readonly onReference: Uint8Array
  /** Before merging. */
  readonly arcCount: number
}

/** The prefixes that a beam search kept. `state` and `parent` are [frames, size], best first. */
export interface BeamPicture {
  readonly size: number
  readonly names: readonly string[]
  /** An index into `names`; -1 for an empty slot. */
  readonly state: Int32Array
  /** The slot in the frame before that the prefix continues; -1 where a search starts. */
  readonly parent: Int32Array
  /** For each frame, the reference's slot; -1 where it fell off. */
  readonly goldSlot: Int32Array
}

export interface Inspection {
  readonly key: string
  readonly seconds: number
  readonly frameSeconds: number
  /** Absent where there is no model, only an alignment. */
  readonly criterion?: CriterionConfig
  readonly outcome?: Outcome
  /** The checkpoint behind the heat maps. */
  readonly step?: number
  /** The moment of training that the outcome and the model's tiers come from, if not from that checkpoint. */
  readonly recorded?: { readonly epoch: number; readonly step: number }
  readonly transcript: readonly string[]
  /** The model's free choice, where it has one. */
  readonly recognised?: string
  readonly tiers: readonly Tier[]
  readonly maps: readonly MapKind[]
  /** Why the recording cannot be played, if the corpus names one. */
  readonly audioProblem?: string
  /** Dropped frames, and places where the reference fell off the beam. */
  readonly marks: readonly Span[]
  readonly lattice?: LatticePicture
  readonly beam?: BeamPicture
}

/** A stretch of an utterance, to be drawn `pixels` wide. */
export const TimeWindow = z.strictObject({
  start: z.number().min(0),
  end: z.number().min(0),
  pixels: z.int().min(1).max(8192),
})
export type TimeWindow = z.output<typeof TimeWindow>

/** The visible part of a heat map. Row 0 is the lowest. */
export interface MapTile {
  readonly start: number
  readonly end: number
  readonly columns: number
  readonly rowLabels: readonly string[]
  /** [columns, rows]. Where a cell covers several frames it holds the most extreme, so that no spike is lost. */
  readonly values: Float32Array
  /** Whether each cell is one frame's own value. */
  readonly exact: boolean
  /** The values at the two ends of the colour scale, the same for every tile of a map. */
  readonly range: readonly [number, number]
  /** How many rows the map has in all, when only the active ones are shown. */
  readonly rowsInAll?: number
  /** Trellis: for each column, the row that the best path has reached. */
  readonly pathRows?: Int32Array
  /** Trellis: for each row, the time after which the delay constraint forbids it. */
  readonly rowDeadlines?: Float32Array
}

/** The lowest and highest sample in each column, scaled so that the recording's peak is 1. */
export interface WaveformTile {
  readonly start: number
  readonly end: number
  readonly low: Float32Array
  readonly high: Float32Array
}

/** Mono samples from -1 to 1. */
export interface Sound {
  readonly sampleRate: number
  readonly samples: Float32Array
}

export const alignmentFormats = ['textgrid', 'ctm', 'mlf'] as const
export type AlignmentFormat = (typeof alignmentFormats)[number]
