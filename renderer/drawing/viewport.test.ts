import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatFigure, formatTime } from './format.ts'
import { around, panned, positionAt, roundStep, ticksIn, zoomed } from './viewport.ts'

const limits = { length: 10, narrowest: 0.1 }

test('zooming in keeps what is under the pointer still', () => {
  const view = zoomed({ start: 2, end: 6 }, 4, 0.25, limits)
  expect(view.end - view.start).toBeCloseTo(1)
  expect(positionAt(0.25, view)).toBeCloseTo(3)
})

test('no run of zooms and pans leaves the axis', () => {
  const within = (min, max) => fc.double({ min, max, noNaN: true })
  fc.assert(
    fc.property(fc.array(fc.tuple(within(0.01, 100), within(0, 1), within(-5, 5))), (moves) => {
      const view = moves.reduce(
        (view, [factor, anchor, widths]) => panned(zoomed(view, factor, anchor, limits), widths, limits),
        { start: 0, end: 10 },
      )
      expect(view.start).toBeGreaterThanOrEqual(0)
      expect(view.end).toBeLessThan(10 + 1e-9)
      expect(view.end - view.start).toBeGreaterThan(0.1 - 1e-9)
    }),
    { seed: 1 },
  )
})

test('the margins always hold the view, and stay put under a small scroll', () => {
  fc.assert(
    fc.property(
      fc.double({ min: 0, max: 9, noNaN: true }),
      fc.double({ min: 0.01, max: 1, noNaN: true }),
      (start, span) => {
        const nearby = around({ start, end: start + span }, 10)
        expect(nearby.start <= start && nearby.end >= start + span).toBe(true)
      },
    ),
    { seed: 1 },
  )
  expect(around({ start: 4.1, end: 6.1 }, 10)).toEqual(around({ start: 4.3, end: 6.3 }, 10))
})

test('ticks are round, and inside the view', () => {
  expect([0.013, 3, 7, 10].map(roundStep)).toEqual([0.02, 5, 10, 10])
  expect(ticksIn({ start: 1, end: 11 }, 5)).toEqual([5, 10])
})

test('times and figures round as a reader expects', () => {
  expect([formatTime(59.96, 1), formatTime(723.5, 1), formatTime(65, 0)]).toEqual([
    '1:00.0',
    '12:03.5',
    '1:05',
  ])
  expect([-0.123456, 12345.6, 2e-7, NaN].map((value) => formatFigure(value))).toEqual([
    '−0.1235',
    '12,346',
    '2.0e-7',
    '–',
  ])
})
