import { expect, it } from 'vitest'
import { checkpointsToDrop } from './thinning.ts'

it('keeps the first, the two newest and the protected, and spreads the rest on a log scale', () => {
  let steps = []
  for (let step = 0; step <= 10_000; step += 10) {
    steps.push(step)
    const dropped = checkpointsToDrop(steps, (index) => steps[index] === 7770, 12)
    steps = steps.filter((_, index) => !dropped.includes(index))
  }
  expect(steps).toHaveLength(12)
  expect(steps).toEqual(expect.arrayContaining([0, 7770, 9990, 10_000]))
  expect(Math.max(...steps.slice(2).map((step, index) => step / steps[index + 1]))).toBeLessThan(5)
})
