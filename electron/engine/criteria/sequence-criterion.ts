// The shape that every criterion has: scores and a layout in; a gradient and one outcome an utterance out.
import type { RowSpan } from '../backend/sequence-kernels.ts'
import type { FloatArray, Tensor } from '../backend/tensor.ts'
import type { Matrix } from '../formats/matrix.ts'
import type { Criterion } from '../graph/operations/criterion.ts'
import type { Supervision } from '../corpus/corpus-types.ts'
import { type Layout, rowSpanOf } from '../backend/layout.ts'
import { InputError } from '../schema/errors.ts'
import { type Outcome, skipped } from '../schema/outcome.ts'

/** Labels by row, for minibatches of shuffled frames or of parts of utterances. */
export interface FrameLabels {
  /** -1 in gaps. */
  readonly classes: Int32Array
  /** [rows, outputs]: target vectors to train towards in place of the classes. */
  readonly dense?: FloatArray
  /** Of the labels, which the scores have too unless the model subsamples. */
  readonly layout: Layout
}

export interface CriterionInput {
  /** By sequence id. Each must lie wholly inside the minibatch. */
  readonly utterances: readonly Supervision[]
  /** For cross entropy. Default: the utterances' references. */
  readonly frameLabels?: FrameLabels
  /** Also report what only an inspection needs. */
  readonly detailed?: boolean
}

/** More on one utterance, by output frame. */
export interface UtteranceDetail {
  /** The log of the sum over the paths of a lattice, or of a denominator graph. */
  readonly logTotal?: number
  /** Lattices: the reference that was trained on, realigned if that was asked for. */
  readonly labels?: Int32Array
  readonly arcPosteriors?: Float32Array
  /** Lattice-free MMI: the numerator's occupancy, [frames, classes]. */
  readonly numerator?: Matrix
  /** CTC with a delay constraint: the last frame allowed to each label. */
  readonly deadlines?: Int32Array
  /** Beam: [frames, beamSize, 2], best first: each prefix's senone (-1 for none), and its parent's slot. */
  readonly beam?: Int32Array
}

/** Cross entropy's figures for each row of the labels. */
export interface FrameScores {
  readonly logProbs: Float64Array
  /** 1 where the best class is not the label. */
  readonly errors: Uint8Array
}

export interface CriterionReport {
  /** One for each of the input's utterances. */
  readonly outcomes: readonly Outcome[]
  readonly details?: readonly UtteranceDetail[]
  readonly frames?: FrameScores
  /** [rows, classes]: CTC's or a denominator's occupancy, lattice posteriors, or sMBR's error signal. Valid until the next pass. */
  readonly gamma?: Tensor
}

export type SequenceCriterion = Criterion<CriterionInput, CriterionReport>

export const unusableScores = skipped({ kind: 'scoresNotFinite' })

/** The rows of each utterance, by sequence id. */
export function wholeUtterances(criterion: string, layout: Layout, utterances: number): RowSpan[] {
  const spans = new Array<RowSpan>(utterances)
  for (const sequence of layout.sequences) {
    if (sequence.begin < 0 || sequence.end > layout.steps) {
      throw new InputError(
        `${criterion} needs whole utterances, but one is cut by the minibatch. Use the minibatch mode "utterances".`,
      )
    }
    spans[sequence.id] = rowSpanOf(layout, sequence)
  }
  if (layout.sequences.length !== utterances || spans.length !== utterances) {
    throw new RangeError(
      `${criterion} got scores for ${layout.sequences.length} utterances, but targets for ${utterances}.`,
    )
  }
  return spans
}

export function required<Value>(value: Value | undefined, criterion: string, what: string): Value {
  if (value === undefined) throw new InputError(`${criterion} needs ${what} for every utterance.`)
  return value
}

export function countDifferences(a: Int32Array, b: Int32Array): number {
  return a.reduce((count, value, index) => count + Number(value !== b[index]), 0)
}

/** The loss to minimise: skipped utterances are left out. */
export function lossOf(outcomes: readonly Outcome[]): number {
  return outcomes.reduce((sum, outcome) => (outcome.status === 'scored' ? sum - outcome.objective : sum), 0)
}
