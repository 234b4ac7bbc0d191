import type { DecodingWeights } from './decoder.ts'

const weightFactors = [1 / 2, 1 / Math.SQRT2, Math.SQRT2, 2]
/** In units of the starting weight. */
const penaltySteps = [-2, -1, -0.5, 0.5, 1, 2]
const mostRounds = 3

/**
 * Coordinate search for the weights with the fewest errors. What `fixed` gives is left alone. Only a gain moves the
 * weights, so a small dev set with many ties leaves them near `start`.
 */
export function tuneWeights(
  start: DecodingWeights,
  fixed: Partial<DecodingWeights>,
  errorsWith: (weights: DecodingWeights) => number,
): DecodingWeights {
  const tried = new Map<string, number>()
  const errorsOf = (weights: DecodingWeights): number => {
    const key = `${weights.lmWeight} ${weights.wordPenalty}`
    const errors = tried.get(key) ?? errorsWith(weights)
    tried.set(key, errors)
    return errors
  }
  const rounded = (value: number): number => Number(value.toPrecision(2))
  let best = {
    lmWeight: fixed.lmWeight ?? start.lmWeight,
    wordPenalty: fixed.wordPenalty ?? start.wordPenalty,
  }
  const consider = (candidates: readonly DecodingWeights[]): void => {
    for (const candidate of candidates) if (errorsOf(candidate) < errorsOf(best)) best = candidate
  }
  for (let round = 0; round < mostRounds; round++) {
    const before = best
    if (fixed.lmWeight === undefined) {
      consider(weightFactors.map((factor) => ({ ...best, lmWeight: rounded(best.lmWeight * factor) })))
    }
    if (fixed.wordPenalty === undefined) {
      consider(
        penaltySteps.map((step) => ({ ...best, wordPenalty: best.wordPenalty + step * start.lmWeight })),
      )
    }
    if (best === before) break
  }
  return best
}
