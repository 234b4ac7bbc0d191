// Lattice-free MMI: the log of the sum over a numerator graph's paths, less that over a denominator's.
import type { Acceptor, AcceptorUtterance } from '../../backend/acceptor-kernels.ts'
import type { RowSpan } from '../../backend/sequence-kernels.ts'
import type { Tensor } from '../../backend/tensor.ts'
import type { GraphPair, Supervision } from '../../corpus/corpus-types.ts'
import type { CriterionPass } from '../../graph/operations/criterion.ts'
import { encodePath, type Outcome, skipped } from '../../schema/outcome.ts'
import {
  lossOf,
  required,
  type SequenceCriterion,
  unusableScores,
  wholeUtterances,
} from '../sequence-criterion.ts'

const name = 'Lattice-free MMI'

export interface LfMmiSettings {
  /** For an utterance that brings no graphs of its own. */
  readonly graphsOf?: (reference: Int32Array) => GraphPair
  /** Weight of half the scores' squares, which keeps them from drifting. */
  readonly l2?: number
  /** Weight of the second operand's cross entropy against the numerator's occupancy. */
  readonly crossEntropy?: number
}

const rowsOf = (x: Tensor, { firstRow, frames, rowStep }: RowSpan): Tensor =>
  x.rowRange(firstRow, frames, rowStep)

/** `graphs` has one for each utterance. Those that are one object are arranged for the kernel once. */
function logTotalsOver(
  { kernels, logits }: CriterionPass,
  graphs: readonly Acceptor[],
  spans: readonly Omit<AcceptorUtterance, 'acceptor'>[],
  occupancy: Tensor | null,
): Float64Array {
  const acceptors = [...new Set(graphs)]
  const utterances = spans.map((span, id) => ({ ...span, acceptor: acceptors.indexOf(graphs[id]) }))
  const logTotals = new Float64Array(spans.length)
  kernels.forwardBackward({ scores: logits, acceptors, utterances, occupancy, logTotals })
  return logTotals
}

function outcomeOf(numerator: number, denominator: number, path: Int32Array): Outcome {
  const frames = path.length
  if (Number.isNaN(numerator) || Number.isNaN(denominator)) return unusableScores
  if (numerator === -Infinity) return skipped({ kind: 'noGraphPath', graph: 'numerator', frames })
  if (denominator === -Infinity) return skipped({ kind: 'noGraphPath', graph: 'denominator', frames })
  return {
    status: 'scored',
    objective: numerator - denominator,
    dengamma: denominator / frames,
    path: encodePath(path),
  }
}

/** The gradient of `weight` times the cross entropy of the second operand against `targets`, which it overwrites. */
function regularise({ kernels, operands, scratch }: CriterionPass, targets: Tensor, weight: number): void {
  const { logits, gradient } = operands[1]
  if (!gradient) return
  const logPosteriors = scratch(logits.rows, logits.cols)
  kernels.logSoftmax(logits, logPosteriors)
  kernels.scale(targets, -weight, targets, false)
  kernels.logSoftmaxBackward(logPosteriors, targets, gradient, false)
}

/** The loss that it reports leaves the regularisers out: they shape only the gradient. */
export function lfMmiCriterion({
  graphsOf,
  l2 = 0,
  crossEntropy = 0,
}: LfMmiSettings = {}): SequenceCriterion {
  const pairOf = ({ graphs, reference }: Supervision): GraphPair =>
    graphs ??
    required(graphsOf, name, 'a numerator and a denominator')(required(reference, name, 'frame labels'))
  return {
    name,
    compute(pass, { utterances, detailed }) {
      const { kernels, logits, gradient, layout, operands } = pass
      const spans = wholeUtterances(name, layout, utterances.length)
      const pairs = utterances.map(pairOf)
      const room = (): Tensor => pass.scratch(logits.rows, logits.cols)
      const wanted = gradient || detailed ? room() : null
      const rivals = detailed ? room() : gradient
      const traced = spans.map((span) => ({ ...span, bestPath: new Int32Array(span.frames) }))
      const numerators = logTotalsOver(
        pass,
        pairs.map((pair) => pair.numerator),
        traced,
        wanted,
      )
      const denominators = logTotalsOver(
        pass,
        pairs.map((pair) => pair.denominator),
        spans,
        rivals,
      )
      const outcomes = traced.map(({ bestPath }, id) => outcomeOf(numerators[id], denominators[id], bestPath))
      const details =
        detailed && wanted
          ? spans.map((span, id) => ({
              logTotal: denominators[id],
              numerator: {
                rows: span.frames,
                cols: logits.cols,
                data: Float32Array.from(rowsOf(wanted, span).read()),
              },
            }))
          : undefined

      if (gradient && wanted && rivals) {
        if (rivals !== gradient) kernels.scale(rivals, 1, gradient, false)
        kernels.scale(wanted, -1, gradient, true)
        if (l2 > 0)
          for (const span of spans) kernels.scale(rowsOf(logits, span), l2, rowsOf(gradient, span), true)
        if (operands.length > 1) regularise(pass, wanted, crossEntropy)
      }
      for (const span of spans.filter((_, id) => outcomes[id].status === 'skipped')) {
        for (const each of [...operands.map((operand) => operand.gradient), rivals])
          if (each) kernels.fill(rowsOf(each, span), 0)
      }
      return {
        loss: lossOf(outcomes),
        report: { outcomes, details, gamma: (detailed && rivals) || undefined },
      }
    },
  }
}
