import { expect, test } from 'vitest'
import { resample } from './resample.ts'

const tone = (hertz, sampleRate, length = sampleRate / 4) => ({
  sampleRate,
  samples: Float32Array.from({ length }, (_, at) => Math.sin((2 * Math.PI * hertz * at) / sampleRate)),
})

/** Away from the ends, where the filter sees silence. */
function worstDifference({ samples, sampleRate }, hertz) {
  const expected = tone(hertz, sampleRate, samples.length).samples
  return Math.max(...samples.map((sample, at) => Math.abs(sample - expected[at])).subarray(300, -300))
}

test.each([
  [44_100, 7400],
  [48_000, 300],
  [8000, 3700],
  [11_127, 1000],
])('a tone at %i Hz sampling keeps its pitch, level and timing', (rate, hertz) => {
  const result = resample(tone(hertz, rate, rate), 16_000)
  expect(result.samples).toHaveLength(16_000)
  expect(worstDifference(result, hertz)).toBeLessThan(1e-3)
})

test('what the new rate cannot hold is removed, not folded down', () => {
  expect(worstDifference(resample(tone(8300, 48_000), 16_000), 0)).toBeLessThan(1e-3)
})

test('speed raises the pitch and shortens the sound', () => {
  const result = resample(tone(1000, 16_000, 4400), 16_000, 1.1)
  expect(result.samples).toHaveLength(4000)
  expect(worstDifference(result, 1100)).toBeLessThan(1e-3)
})
