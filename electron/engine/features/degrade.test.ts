import { expect, test } from 'vitest'
import { randomFrom } from '../backend/random.ts'
import { testSignal } from '../formats/speech/testing/recordings.ts'
import { convolve, degrade, roomResponse } from './degrade.ts'

const sampleRate = 16_000
const energyOf = (samples) => samples.reduce((sum, sample) => sum + sample * sample, 0)
const decibels = (a, b) => 10 * Math.log10(energyOf(a) / energyOf(b))

test('convolution agrees with the direct sum, across blocks', () => {
  const samples = Float32Array.from(testSignal(1500))
  const response = roomResponse(0.005, sampleRate, randomFrom(1))
  convolve(samples, response).forEach((value, at) => {
    const direct = response.reduce((sum, weight, lag) => sum + weight * (samples[at - lag] ?? 0), 0)
    expect(value).toBeCloseTo(direct, 1)
  })
})

test('a room’s response starts with the direct sound, and falls by 60 dB', () => {
  const response = roomResponse(0.5, sampleRate, randomFrom(2))
  expect(response.indexOf(Math.max(...response))).toBe(0)
  expect(energyOf(response)).toBeCloseTo(1, 4)
  // Half the time apart; the high frequencies go a little faster.
  const fall = decibels(response.subarray(400, 1200), response.subarray(4400, 5200))
  expect(fall).toBeGreaterThan(29)
  expect(fall).toBeLessThan(36)
})

test('noise is added at the ratio asked for', () => {
  const samples = Float32Array.from(testSignal(8000))
  const noisy = degrade({ sampleRate, samples }, { snrDb: 12, telephone: false }, randomFrom(3)).samples
  expect(
    decibels(
      samples,
      noisy.map((sample, at) => sample - samples[at]),
    ),
  ).toBeCloseTo(12, 2)
})

test.each([
  [75, -26, -22],
  [1000, -0.5, 0.5],
  [6000, -Infinity, -30],
])('a telephone passes %i Hz at between %d and %d dB', (hertz, least, most) => {
  const samples = Float32Array.from({ length: 8001 }, (_, at) =>
    Math.sin((2 * Math.PI * hertz * at) / sampleRate),
  )
  const heard = degrade({ sampleRate, samples }, { telephone: true }, randomFrom(4)).samples
  expect(heard).toHaveLength(samples.length)
  expect(decibels(heard, samples)).toBeGreaterThan(least)
  expect(decibels(heard, samples)).toBeLessThan(most)
})
