export function median(values: ArrayLike<number>): number {
  const sorted = Float64Array.from(values).sort()
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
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
