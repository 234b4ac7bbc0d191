import type { DecodingWeights } from '../../schema/job/search.ts'

const mostRounds = 4

/** In quarters: of a doubling of lmWeight, or of the starting lmWeight for wordPenalty. */
const steps = [-1, 1, -2, 2, -4, 4]

/** The values to try for each weight, nearest first. */
const neighbours: Record<keyof DecodingWeights, (value: number, start: DecodingWeights) => number[]> = {
  lmWeight: (value) => steps.map((step) => Number((value * 2 ** (step / 4)).toPrecision(2))),
  wordPenalty: (value, start) =>
    steps.map((step) => Number((value + (step / 4) * start.lmWeight).toFixed(2))),
  priorScale: (value) => [value - 0.25, value + 0.25].filter((scale) => scale >= 0 && scale <= 1),
}
const weightNames = Object.keys(neighbours) as (keyof DecodingWeights)[]

/** `weights`, but for those that `fixed` gives. */
export function withFixedWeights(weights: DecodingWeights, fixed: Partial<DecodingWeights>): DecodingWeights {
  return weightNames.reduce((result, name) => ({ ...result, [name]: fixed[name] ?? result[name] }), weights)
}

/**
 * Tries a grid of weights about the best so far, until none has fewer errors. What `fixed` gives is left alone.
 * Only a gain moves the weights, and the nearest wins a tie, so a small dev set leaves them near `start`.
 */
export function tuneWeights(
  start: DecodingWeights,
  fixed: Partial<DecodingWeights>,
  errorsWith: (weights: DecodingWeights) => number,
): DecodingWeights {
  const free = weightNames.filter((name) => fixed[name] === undefined)
  const gridAbout = (middle: DecodingWeights): DecodingWeights[] =>
    free.reduce(
      (grid, name) => [
        ...grid,
        ...neighbours[name](middle[name], start).flatMap((value) =>
          grid.map((each) => ({ ...each, [name]: value })),
        ),
      ],
      [middle],
    )
  let best = withFixedWeights(start, fixed)
  for (let round = 0; round < mostRounds; round++) {
    const grid = gridAbout(best)
    const errors = grid.map((weights) => errorsWith(weights))
    const winner = errors.indexOf(Math.min(...errors))
    if (winner === 0) break
    best = grid[winner]
  }
  return best
}
