// How an utterance's costs, its loss and its frame errors, compare with the corpus's through training.
import type { RecordColumns } from '../../schema/view/view.ts'
import { centreAndSpread, median, quantile } from './robust.ts'

export interface CostFinding {
  /** Robust standard deviations above utterances of the same length, averaged over epochs. */
  readonly deviations: number
  /** The cost summed over those epochs, and what a usual utterance of its length had. */
  readonly cost: number
  readonly usualCost: number
}

/** The model improves within an epoch, so a record is compared with about this many of those around it. */
const neighbours = 250
/** A twentieth of a normal distribution lies over this many deviations above its centre. */
const normalTail = { share: 0.95, deviations: 1.645 }

/**
 * One wrong word costs about the same in a long utterance as in a short one, while chance grows with the square root of
 * the length. So the excess over the usual cost is divided by that root, not by the length.
 */
function compare(costs: readonly number[], frames: readonly number[], isUntrained: boolean): CostFinding[] {
  const usualRate = median(costs.map((cost, index) => cost / frames[index]))
  const excesses = costs.map((cost, index) => (cost - usualRate * frames[index]) / Math.sqrt(frames[index]))
  // Once most utterances are learnt by heart they differ by nothing, and a cost of 1 would pass for a great deal.
  const { centre, spread: usual } = centreAndSpread(excesses, 1 / Math.sqrt(median(frames)))
  // A run's first few minibatches are all far worse than the rest, whatever their transcripts.
  const tail = (quantile(excesses, normalTail.share) - centre) / normalTail.deviations
  const spread = isUntrained ? Math.max(usual, tail) : usual
  return excesses.map((excess, index) => ({
    deviations: (excess - centre) / spread,
    cost: costs[index],
    usualCost: usualRate * frames[index],
  }))
}

/**
 * A finding for each key. Every epoch counts alike, so a bad label that the network learns by heart late in training
 * still shows through the epochs in which it could not. `isLearning` is false for the stored scores of a finished model.
 */
export function costFindings(
  records: RecordColumns,
  epochs: readonly (readonly number[])[],
  costOf: (row: number) => number,
  isLearning: boolean,
): Map<number, CostFinding> {
  const sums = new Map<number, { deviations: number; cost: number; usualCost: number; epochs: number }>()
  for (const epoch of epochs) {
    const rows = epoch.filter((row) => Number.isFinite(costOf(row)) && records.frames[row] > 0)
    const size = Math.ceil(rows.length / Math.max(1, Math.round(rows.length / neighbours)))
    for (let first = 0; first < rows.length; first += size) {
      const group = rows.slice(first, first + size)
      compare(
        group.map(costOf),
        group.map((row) => records.frames[row]),
        isLearning && records.epoch[group[0]] === 1 && first === 0,
      ).forEach(({ deviations, cost, usualCost }, index) => {
        const key = records.key[group[index]]
        const sum = sums.get(key) ?? { deviations: 0, cost: 0, usualCost: 0, epochs: 0 }
        sum.deviations += deviations
        sum.cost += cost
        sum.usualCost += usualCost
        sum.epochs++
        sums.set(key, sum)
      })
    }
  }
  return new Map(
    Array.from(sums, ([key, { epochs, deviations, cost, usualCost }]) => [
      key,
      { deviations: deviations / epochs, cost: cost / epochs, usualCost: usualCost / epochs },
    ]),
  )
}
