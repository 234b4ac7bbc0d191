import fc from 'fast-check'
import { expect, test } from 'vitest'
import { extentOf, thin } from './thinning.ts'
import { logHeight, valueAxis } from './value-axis.ts'

const unit = { start: 0, end: 1 }
const cells = { x: unit, y: unit, columns: 20, rows: 10 }

test('every point has a drawn one within a cell of it', () => {
  const place = fc.float({ min: 0, max: 1, noNaN: true })
  fc.assert(
    fc.property(fc.array(fc.tuple(place, place), { maxLength: 400, size: 'max' }), (places) => {
      const [x, y] = [0, 1].map((axis) => places.map((place) => place[axis]))
      const kept = thin({ x, y }, cells)
      const isCovered = (_, row) =>
        kept.some((other) => Math.abs(x[other] - x[row]) <= 0.05 && Math.abs(y[other] - y[row]) <= 0.1)
      expect(places.every(isCovered)).toBe(true)
    }),
    { seed: 1, numRuns: 30 },
  )
})

test('one outlier among many is kept, and sets the axis', () => {
  const x = new Float64Array(200_000).map((_, row) => row / 200_000)
  const y = new Float32Array(x.length).fill(0.95)
  y[123_457] = 0
  y[5] = NaN
  expect(thin({ x, y }, cells)).toHaveLength(21)
  expect(thin({ x, y }, cells)).toContain(123_457)
  expect(extentOf({ x, y }, unit)).toMatchObject({ low: 0, count: 199_999 })
})

test('a log axis names objectives, not their logarithms', () => {
  const { ticks, label } = valueAxis({ low: logHeight(-3), high: logHeight(-0.002) }, true, 150)
  expect(ticks.map(label)).toEqual(['−1', '−0.1', '−0.01'])
})
