import fc from 'fast-check'

/** Repeatable random numbers for made-up test data. */
export function seededRandom(seed) {
  let state = seed >>> 0
  const uniform = () => {
    state = (state + 0x9e3779b9) >>> 0
    let bits = Math.imul(state ^ (state >>> 16), 0x7feb352d)
    bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b)
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32
  }
  return {
    uniform,
    below: (count) => Math.floor(uniform() * count),
    normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()),
  }
}

/** Runs `check` on the same `numRuns` seeds every time; a failure names its seed. */
export function forSeeds(numRuns, check) {
  fc.assert(
    fc.property(fc.noShrink(fc.nat()), (seed) => void check(seed)),
    { seed: 1, numRuns },
  )
}
