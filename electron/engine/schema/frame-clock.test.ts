import fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  atSpeed,
  clockOf,
  frameAt,
  nearestFrame,
  secondsAt,
  standardClock,
  startingAt,
  subsampled,
} from './frame-clock.ts'

test('shift, subsampling, speed and offset all count', () => {
  expect(secondsAt(standardClock, 35)).toBe(0.35)
  expect(secondsAt(startingAt(subsampled(atSpeed(standardClock, 1.1), 3), 2), 10)).toBe(2.33)
  expect([frameAt(standardClock, 0.299), nearestFrame(standardClock, 0.299)]).toEqual([29, 30])
})

test('a frame’s own start is in that frame', () => {
  const clocks = fc
    .tuple(fc.constantFrom(0.008, 0.01, 0.0125, 0.02), fc.integer({ min: 1, max: 8 }), fc.nat(360_000))
    .map(([shift, subsampling, start]) => clockOf(shift, subsampling, start / 100))
  fc.assert(
    fc.property(clocks, fc.integer({ min: 1, max: 1e6 }), (clock, frame) => {
      expect(frameAt(clock, secondsAt(clock, frame))).toBe(frame)
    }),
    { seed: 1 },
  )
})
