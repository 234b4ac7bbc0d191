// What a criterion is given to make the inspector's tracks from, and what it gives back.
import type { Supervision } from '../../corpus/corpus-types.ts'
import type { LabelledLattice } from '../../corpus/lattices/segment-lattice.ts'
import type { Matrix } from '../../formats/matrix.ts'
import type { FrameClock } from '../../schema/frame-clock.ts'
import type { CriterionConfig } from '../../schema/job/criterion.ts'
import type { Dial, DialValues } from '../../schema/view/inspection.ts'
import type { MapTile, Segment, Span, TimeWindow, Track } from '../../schema/view/tracks.ts'
import type { CtcInventory } from '../../text/tokens.ts'
import type { UtteranceScore } from '../score-alone.ts'

/** A model's outputs. */
export interface Classes {
  readonly names: readonly string[]
  /** For HMM states: the phone of each. */
  readonly phones?: readonly string[]
  /** For tokens with a blank. */
  readonly tokens?: CtcInventory
}

/** The alignment that training takes as right. A part is absent where the labels do not give it. */
export interface ReferenceAlignment {
  /** A class for each frame of the scores. */
  readonly path?: Int32Array
  readonly phones?: readonly Segment[]
  readonly words?: readonly Span[]
}

/** One utterance under one set of weights. A moment of training that was only recorded has a `path` and nothing more. */
export interface ScoredUtterance<Config extends CriterionConfig = CriterionConfig> {
  readonly config: Config
  /** Of the rows of every matrix here. */
  readonly clock: FrameClock
  readonly classes: Classes
  /** Those that `supervision` was made from. */
  readonly words: readonly string[]
  /** Absent if the utterance is skipped before it is scored. */
  readonly supervision?: Supervision
  readonly reference: ReferenceAlignment
  /** The criterion's best path: a class for each frame. */
  readonly path?: Int32Array
  /** [frames, classes]: the softmax of the scores. A skipped utterance may still have it. */
  readonly posteriors?: Matrix
  /** Absent if the utterance was skipped. */
  readonly score?: UtteranceScore
  /** Scores it again with other settings. */
  rescore(config: CriterionConfig): UtteranceScore | undefined
  lattice(): { readonly labelled: LabelledLattice; readonly unitNames: readonly string[] } | undefined
}

export type TileMaker = (window: TimeWindow) => MapTile

/** A track and, for a map, the way to cut the tiles that the window asks for. */
export type OpenTrack = Track & { readonly tileOf?: TileMaker }

export interface CriterionTracks {
  /** From top to bottom, under the sound and the features. Those that the utterance lacks are undefined. */
  readonly tracks: readonly (OpenTrack | undefined)[]
  /** The model's free choice, as text. */
  readonly recognised?: string
}

export interface CriterionInspection<Config extends CriterionConfig> {
  tracks(utterance: ScoredUtterance<Config>): CriterionTracks
  /** The settings that the user can try other values of. */
  dials?(config: Config, supervision: Supervision): Dial[]
  /** `values` has only keys that `dials` gave. Default: they are laid over the settings. */
  withDials?(config: Config, values: DialValues): CriterionConfig
}
