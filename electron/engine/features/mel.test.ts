import { expect, test } from 'vitest'
import { testSignal } from '../formats/speech/testing/recordings.ts'
import { FeatureConfig } from '../schema/job/features.ts'
import { featureAddon } from '../backend/feature-kernels.ts'
import { computeFeatures } from './mel.ts'

const sum = (values) => values.reduce((total, value) => total + value, 0)
const range = (count) => Array.from({ length: count }, (_, index) => index)
const mel = (hertz) => 1127 * Math.log(1 + hertz / 700)

/** One frame by the definitions, in doubles, with a plain Fourier sum. */
function referenceFrame(
  samples,
  { sampleRate, bins, lowHz, highHz = sampleRate / 2, kind, cepstra, energy },
) {
  const mean = sum(samples) / samples.length
  const centred = samples.map((sample) => sample - mean)
  const shaped = centred.map(
    (sample, at) =>
      (sample - 0.97 * centred[Math.max(0, at - 1)]) *
        Math.sin((Math.PI * at) / (samples.length - 1)) ** 1.7 || 0,
  )
  const size = 2 ** Math.ceil(Math.log2(samples.length))
  const powers = range(size / 2).map((k) =>
    sum(
      [Math.cos, Math.sin].map(
        (wave) => sum(shaped.map((x, at) => x * wave((2 * Math.PI * k * at) / size))) ** 2,
      ),
    ),
  )
  const edge = (index) => mel(lowHz) + (index * (mel(highHz) - mel(lowHz))) / (bins + 1)
  const weight = (bin, at) => Math.max(0, Math.min(at - edge(bin), edge(bin + 2) - at) / (edge(1) - edge(0)))
  const logMel = range(bins).map((bin) =>
    Math.log(sum(powers.map((power, k) => power * weight(bin, mel((k * sampleRate) / size))))),
  )
  if (kind === 'fbank') return logMel
  return range(cepstra).map((index) => {
    if (index === 0) return energy ? Math.log(sum(centred.map((x) => x * x))) : sum(logMel) / Math.sqrt(bins)
    const cosines = logMel.map((value, bin) => value * Math.cos((Math.PI * index * (bin + 0.5)) / bins))
    return sum(cosines) * Math.sqrt(2 / bins) * (1 + 11 * Math.sin((Math.PI * index) / 22))
  })
}

test.each([
  { bins: 40 },
  { sampleRate: 8000, lowHz: 100, highHz: 3700 },
  { kind: 'mfcc' },
  { kind: 'mfcc', bins: 30, cepstra: 30, energy: false, sampleRate: 44_100 },
])('%o equals the definition', (settings) => {
  const config = FeatureConfig.parse(settings)
  const [shift, length] = [config.sampleRate / 100, Math.floor(config.sampleRate / 40)]
  const samples = Float32Array.from(testSignal(length + 11 * shift - 1))
  const { rows, cols, data } = computeFeatures({ sampleRate: config.sampleRate, samples }, config)
  expect(rows).toBe(11)
  for (const row of [0, 7, 10]) {
    const expected = referenceFrame([...samples.subarray(row * shift, row * shift + length)], config)
    expect(expected).toHaveLength(cols)
    expected.forEach((value, col) => expect(Math.abs(data[row * cols + col] - value)).toBeLessThan(2e-3))
  }
})

test('silence is floored, and less than a frame gives no rows', () => {
  const of = (length) =>
    computeFeatures({ sampleRate: 16000, samples: new Float32Array(length) }, FeatureConfig.parse({}))
  expect(of(400).data[0]).toBeCloseTo(Math.log(2 ** -23), 4)
  expect([of(0).rows, of(399).rows]).toEqual([0, 0])
})

test('the addon refuses outputs of the wrong size', () => {
  const options = {
    sampleRate: 16000,
    frameSamples: 400,
    shiftSamples: 160,
    bins: 23,
    lowHz: 20,
    highHz: 8000,
    cepstra: 0,
    energy: false,
  }
  expect(() => featureAddon().melFeatures(options, new Float32Array(800), new Float32Array(23))).toThrow(
    /3 frames/,
  )
  expect(() => featureAddon().resample(new Float32Array(8), 8000, new Float32Array(99), 16000)).toThrow(
    /as long/,
  )
})
