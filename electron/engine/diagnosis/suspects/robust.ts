export function median(values: ArrayLike<number>): number {
  const sorted = Float64Array.from(values).sort()
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

/** The value that `share` of the others lie below. */
export function quantile(values: ArrayLike<number>, share: number): number {
  return Float64Array.from(values).sort()[Math.floor(share * (values.length - 1))]
}

/** Makes the median absolute deviation of a normal distribution equal its standard deviation. */
const normalScale = 1.4826

/** The centre and spread of values, which the outliers among them cannot move. */
export function centreAndSpread(
  values: readonly number[],
  leastSpread: number,
): { centre: number; spread: number } {
  const centre = median(values)
  return {
    centre,
    spread: Math.max(leastSpread, normalScale * median(values.map((value) => Math.abs(value - centre)))),
  }
}
