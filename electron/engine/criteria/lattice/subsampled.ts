// Lattices and alignments have a state for every frame of features, and a subsampling model a row of scores for
// every few. The decoder lets each row stand for all its frames, so the criterion does too.
import { type Layout, rowCount, rowSpanOf } from '../../backend/layout.ts'
import type { Tensor } from '../../backend/tensor.ts'
import { InputError } from '../../schema/errors.ts'
import { decodePath, encodePath, type Outcome } from '../../schema/outcome.ts'
import { required, type SequenceCriterion } from '../sequence-criterion.ts'

/** The same channels at the features' rate. `frames` are by sequence id. */
function stretched(
  { channels, steps, sequences }: Layout,
  subsampling: number,
  frames: readonly number[],
): Layout {
  return {
    channels,
    steps: steps * subsampling,
    sequences: sequences.map(({ id, channel, begin, end }) => {
      if (Math.ceil(frames[id] / subsampling) !== end - begin) {
        throw new InputError(
          `A reference of ${frames[id]} frames does not fit ${end - begin} rows of scores at ${subsampling}x subsampling.`,
        )
      }
      return { id, channel, begin: begin * subsampling, end: begin * subsampling + frames[id] }
    }),
  }
}

/** Pairs the rows that hold each utterance's scores with those of their first frames, then of their second, and so on. */
function* rowPairs(
  coarse: Tensor,
  fine: Tensor,
  layout: Layout,
  subsampling: number,
  phases = subsampling,
): Generator<[Tensor, Tensor], void> {
  for (const sequence of layout.sequences) {
    const { firstRow, rowStep, frames } = rowSpanOf(layout, sequence)
    const firstScore = (sequence.begin / subsampling) * rowStep + sequence.channel
    for (let phase = 0; phase < Math.min(phases, frames); phase++) {
      const rows = Math.ceil((frames - phase) / subsampling)
      yield [
        coarse.rowRange(firstScore, rows, rowStep),
        fine.rowRange(firstRow + phase * rowStep, rows, rowStep * subsampling),
      ]
    }
  }
}

/** Objectives and counts of frames stay those of the features. Paths, labels and gammas are those of each row's first frame. */
export function overSubsampledScores(criterion: SequenceCriterion, subsampling: number): SequenceCriterion {
  if (subsampling === 1) return criterion
  const { name } = criterion
  const thinned = (classes: Int32Array): Int32Array => classes.filter((_, frame) => frame % subsampling === 0)
  const withThinnedPath = (outcome: Outcome): Outcome =>
    outcome.status === 'scored' && outcome.path
      ? { ...outcome, path: encodePath(thinned(decodePath(outcome.path))) }
      : outcome
  return {
    name,
    compute(pass, input) {
      const { logits, gradient, kernels, scratch } = pass
      const frames = input.utterances.map(
        ({ reference }) => required(reference, name, 'a reference alignment').length,
      )
      const layout = stretched(pass.layout, subsampling, frames)
      const fine = {
        layout,
        logits: scratch(rowCount(layout), logits.cols),
        gradient: gradient && scratch(rowCount(layout), logits.cols),
      }
      for (const [from, to] of rowPairs(logits, fine.logits, layout, subsampling))
        kernels.scale(from, 1, to, false)
      const { loss, report } = criterion.compute({ ...pass, ...fine, operands: [fine] }, input)
      const gather = (from: Tensor, into: Tensor, phases?: number): Tensor => {
        kernels.fill(into, 0)
        for (const [sum, part] of rowPairs(into, from, layout, subsampling, phases))
          kernels.scale(part, 1, sum, true)
        return into
      }
      if (gradient && fine.gradient) gather(fine.gradient, gradient)
      const gamma = report.gamma && gather(report.gamma, scratch(logits.rows, logits.cols), 1)
      const details = report.details?.map((detail) => ({
        ...detail,
        labels: detail.labels && thinned(detail.labels),
      }))
      return { loss, report: { outcomes: report.outcomes.map(withThinnedPath), details, gamma } }
    },
  }
}
