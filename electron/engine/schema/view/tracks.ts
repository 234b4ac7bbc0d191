// What the inspector draws: tracks on one time axis. All times are seconds from the utterance's start.
import { z } from 'zod'
import type { FrameClock } from '../frame-clock.ts'
import type { AnyPin } from '../run/corrections.ts'
import type { AudioSource } from './sound.ts'

/** A labelled stretch of time. */
export interface Span {
  readonly label: string
  readonly start: number
  readonly end: number
}

export interface Segment extends Span {
  /** From 0 to 1: the model's mean belief in the label over the segment. */
  readonly confidence?: number
  /** The other side (reference or model) has something else here. */
  readonly disputed?: boolean
  /** The user's correction that fixes where it starts. */
  readonly pin?: AnyPin
}

interface Named {
  /** Unique among an utterance's tracks. The user's choice of hidden tracks is remembered by it. */
  readonly id: string
  readonly title: string
}

export interface SoundTrack extends Named {
  readonly kind: 'waveform' | 'spectrogram'
  readonly audio: AudioSource
}

export interface TierTrack extends Named {
  readonly kind: 'tier'
  /** `reference` is what training takes as right; `aligned`, the transcript as the model places it; `recognised`, the model's free choice. */
  readonly source: 'reference' | 'aligned' | 'recognised'
  readonly level: 'words' | 'phones' | 'letters' | 'states'
  /** In time order, and never overlapping. */
  readonly segments: readonly Segment[]
}

/** A value for each frame and row. The window asks for the part in view, as a `MapTile`. */
export interface MapTrack extends Named {
  readonly kind: 'map'
  readonly scale: 'feature' | 'probability' | 'signed'
}

/** A map with a row for each target in turn, and the best path climbing through them. */
export interface TrellisTrack extends Named {
  readonly kind: 'trellis'
}

/** Arcs as parallel columns, most probable first. Arcs that differ only in their nodes are one, with their posteriors summed. */
export interface LatticeTrack extends Named {
  readonly kind: 'lattice'
  readonly clock: FrameClock
  readonly labels: readonly string[]
  /** An index into `labels`. */
  readonly label: Int32Array
  /** An arc covers frames [startFrame, endFrame). */
  readonly startFrame: Int32Array
  readonly endFrame: Int32Array
  readonly posterior: Float32Array
  readonly onReference: Uint8Array
  /** Before merging. */
  readonly arcCount: number
}

/** The prefixes that a beam search kept. `state` and `parent` are [frames, size], best first. */
export interface BeamTrack extends Named {
  readonly kind: 'beam'
  readonly clock: FrameClock
  readonly size: number
  readonly names: readonly string[]
  /** An index into `names`; -1 for an empty slot. */
  readonly state: Int32Array
  /** The slot in the frame before that the prefix continues; -1 where a search starts. */
  readonly parent: Int32Array
  /** For each frame, the reference's slot; -1 where it fell off. */
  readonly goldSlot: Int32Array
}

/** Stretches that are hatched across all the other tracks. */
export interface MarksTrack extends Named {
  readonly kind: 'marks'
  readonly spans: readonly Span[]
}

export type Track = SoundTrack | TierTrack | MapTrack | TrellisTrack | LatticeTrack | BeamTrack | MarksTrack

/** A stretch of time, to be drawn `pixels` wide. */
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
  /** Spectrogram: the frequency at the top edge. */
  readonly topHz?: number
  /** Trellis: for each column, the row that the best path has reached. */
  readonly pathRows?: Int32Array
  /** Trellis: for each row, the time after which the delay constraint forbids it. */
  readonly rowDeadlines?: Float32Array
}
