import { expect, test } from 'vitest'
import { packLanes } from './lattice-lanes.ts'
import { boxesIn } from './boxes.ts'

test('an hour of phones draws as few boxes, and a dispute among them still shows', () => {
  const segments = Array.from({ length: 36_000 }, (_, index) => ({
    label: 'p',
    start: index / 10,
    end: (index + 1) / 10,
    disputed: index === 20_000,
  }))
  const boxes = boxesIn(segments, { start: 0, end: 3600 }, 1000)
  expect(boxes.length).toBeLessThan(100)
  expect(boxes.reduce((sum, { count }) => sum + count, 0)).toBe(36_000)
  expect(boxes.filter(({ disputed }) => disputed)).toHaveLength(1)
  expect(boxesIn(segments, { start: 10.05, end: 10.35 }, 1000).map(({ start }) => start)).toEqual([
    10, 10.1, 10.2, 10.3,
  ])
})

test('arcs that overlap get lanes of their own, and pruning spares the reference', () => {
  const lattice = {
    startFrame: [0, 2, 1, 0, 3],
    endFrame: [2, 4, 3, 1, 4],
    posterior: [0.9, 0.8, 0.1, 1e-4, 1e-9],
    onReference: [0, 0, 0, 0, 1],
  }
  expect(packLanes(lattice, 0).lanes).toEqual([
    [0, 1],
    [2, 3, 4],
  ])
  expect(packLanes(lattice, 0.5).lanes).toEqual([[0, 1], [4]])
})
