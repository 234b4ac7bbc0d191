import type { DecodingWeights } from '../../schema/job/search.ts'

const mostRounds = 3

/** The values to try for each weight, nearest first. */
const neighbours: Record<keyof DecodingWeights, (value: number, start: DecodingWeights) => number[]> = {
  lmWeight: (value) =>
    [Math.SQRT1_2, Math.SQRT2, 0.5, 2].map((factor) => Number((value * factor).toPrecision(2))),
  priorScale: (value) =>
    [-0.25, 0.25, -0.5, 0.5].map((step) => value + step).filter((scale) => scale >= 0 && scale <= 1),
  wordPenalty: (value, start) =>
    [-0.5, 0.5, -1, 1].map((step) => Number((value + step * start.lmWeight).toFixed(2))),
}
const weightNames = Object.keys(neighbours) as (keyof DecodingWeights)[]

/** `weights`, but for those that `fixed` gives. */
export function withFixedWeights(weights: DecodingWeights, fixed: Partial<DecodingWeights>): DecodingWeights {
  return weightNames.reduce((result, name) => ({ ...result, [name]: fixed[name] ?? result[name] }), weights)
}

/**
 * Coordinate search for the weights with the fewest errors. What `fixed` gives is left alone. Only a gain moves a
 * weight, so a small dev set with many ties leaves them near `start`.
 */
export function tuneWeights(
  start: DecodingWeights,
  fixed: Partial<DecodingWeights>,
  errorsWith: (weights: DecodingWeights) => number,
): DecodingWeights {
  const tried = new Map<string, number>()
  const errorsOf = (weights: DecodingWeights): number => {
    const key = JSON.stringify(weights)
    const errors = tried.get(key) ?? errorsWith(weights)
    tried.set(key, errors)
    return errors
  }
  let best = withFixedWeights(start, fixed)
  for (let round = 0; round < mostRounds; round++) {
    for (const name of weightNames.filter((each) => fixed[each] === undefined)) {
      for (const value of neighbours[name](best[name], start)) {
        const candidate = { ...best, [name]: value }
        if (errorsOf(candidate) < errorsOf(best)) best = candidate
      }
    }
  }
  return best
}
