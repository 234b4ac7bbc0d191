import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { wavBytes, writeFiles } from '../../formats/speech/testing/recordings.ts'
import { RecordingView } from './recording-view.ts'
import { heldSamples, mostSamplesAtOnce, openSamples } from './sample-source.ts'

const sampleRate = 16_000
const viewOf = (samples) => new RecordingView(heldSamples(samples, sampleRate))
const tone = (hertz, amplitude) =>
  new Float32Array(sampleRate).map(
    (_, index) => amplitude * Math.sin((2 * Math.PI * hertz * index) / sampleRate),
  )

const spectrumOf = (samples, settings) =>
  viewOf(samples).spectrogram(
    { start: 0.3, end: 0.5, pixels: 1 },
    { topHz: 8000, windowMs: 5, rangeDb: 60, ...settings },
  )

test('a tone shows at its frequency, at the level that pre-emphasis gives it', () => {
  const { values, rowLabels, topHz } = spectrumOf(tone(2031.25, 16384))
  const level = Math.max(...values)
  expect([rowLabels[values.indexOf(level)], topHz]).toEqual(['2031 Hz', 8000])
  const angle = (2 * Math.PI * 2031.25) / sampleRate
  const emphasis = Math.hypot(1 - 0.97 * Math.cos(angle), 0.97 * Math.sin(angle))
  expect(level).toBeCloseTo(20 * Math.log10(0.5 * emphasis), 0)
})

test('a long window parts two harmonics that a short one blurs', () => {
  const [low, high] = [tone(1000, 8000), tone(1125, 8000)]
  const peaksWith = (windowMs) => {
    const { values, topHz } = spectrumOf(
      low.map((sample, at) => sample + high[at]),
      { windowMs, topHz: 2000 },
    )
    expect(topHz).toBe(2000)
    return values.filter((level, row) => level > -40 && level > values[row - 1] && level >= values[row + 1])
      .length
  }
  expect([peaksWith(2), peaksWith(30)]).toEqual([1, 2])
})

/** A vowel whose pitch rises from 100 to 160 Hz in a second, after half a second of silence. */
function risingVowel(formants) {
  let phase = 0
  let samples = new Float32Array(1.5 * sampleRate)
  for (let at = 0; at < sampleRate; at++) {
    phase += (2 * Math.PI * (100 + (60 * at) / sampleRate)) / sampleRate
    for (let harmonic = 1; harmonic < 45; harmonic++)
      samples[sampleRate / 2 + at] += (1000 * Math.cos(harmonic * phase)) / harmonic
  }
  for (const hertz of formants) {
    const radius = Math.exp((-Math.PI * 90) / sampleRate)
    const [a, b] = [2 * radius * Math.cos((2 * Math.PI * hertz) / sampleRate), -radius * radius]
    let [last, beforeLast] = [0, 0]
    samples = samples.map(
      (sample) => ([last, beforeLast] = [(1 - a - b) * sample + a * last + b * beforeLast, last])[0],
    )
  }
  return viewOf(samples)
}

test('pitch and formants follow a synthetic vowel, and are absent in silence', () => {
  const truth = [700, 1200, 2600, 3500, 4400]
  const vowel = risingVowel(truth)
  const pitch = vowel.pitch(0.2, 1.4, { floorHz: 75, ceilingHz: 500 })
  const formants = vowel.formants(0.2, 1.4, { ceilingHz: 5000 })
  const within = ({ seconds, hertz }, line, from, to) =>
    [...seconds].flatMap((time, frame) => (time > from && time < to ? [[time, hertz[line][frame]]] : []))
  for (const contours of [pitch, formants])
    expect(new Set(within(contours, 0, 0, 0.45).map(([, hertz]) => hertz))).toEqual(new Set([NaN]))
  const voiced = within(pitch, 0, 0.55, 1.4)
  expect(voiced).toHaveLength(84)
  for (const [time, hertz] of voiced) expect(Math.abs(hertz - (100 + 60 * (time - 0.5)))).toBeLessThan(1)
  truth.slice(0, 3).forEach((hertz, formant) => {
    const measured = within(formants, formant, 0.55, 1.4)
      .map(([, value]) => value)
      .sort((a, b) => a - b)
    expect(Math.abs(measured[measured.length >> 1] / hertz - 1)).toBeLessThan(0.04)
  })
})

test.each([4, 400])('a click of one sample shows in a waveform of %i columns', (pixels) => {
  const samples = new Float32Array(sampleRate)
  samples[9010] = -300
  const { low, high } = viewOf(samples).waveform({ start: 0, end: 1, pixels })
  expect(low.indexOf(-1)).toBe(Math.floor((9010 / sampleRate) * pixels))
  expect(Math.max(...high)).toBe(0)
})

test('a sound is cut to the recording, at full scale 1', () => {
  const { samples } = viewOf(tone(1000, 16384)).samples(0.75, 2)
  expect(samples).toHaveLength(sampleRate / 4)
  expect(Math.max(...samples)).toBeCloseTo(0.5)
})

const newFolder = scratchFolders()

test('a long recording is read piece by piece, and shows what it would if it were held whole', () => {
  const samples = new Int16Array(mostSamplesAtOnce + 5 * sampleRate).map(
    (_, at) => ((at * at) % 20_011) - 10_000,
  )
  const folder = newFolder()
  writeFiles(folder, { 'long.wav': wavBytes(samples) })
  const source = openSamples({ file: path.join(folder, 'long.wav'), start: 1 })
  const whole = Float32Array.from(samples.subarray(sampleRate))
  let most = 0
  const read = (first, count) => ((most = Math.max(most, count)), source.read(first, count))
  const [inPieces, held] = [new RecordingView({ ...source, read }), viewOf(whole)]
  const settings = { topHz: 4000, windowMs: 5, rangeDb: 60 }
  const seconds = whole.length / sampleRate
  for (const window of [
    { start: 0, end: seconds, pixels: 400 },
    { start: seconds - 0.3, end: seconds, pixels: 20 },
  ]) {
    expect(inPieces.waveform(window)).toEqual(held.waveform(window))
    const { values, rowLabels } = inPieces.spectrogram(window, settings)
    // The last column, asked for alone.
    const step = (window.end - window.start) / window.pixels
    const alone = held.spectrogram({ start: window.end - step, end: window.end, pixels: 1 }, settings)
    expect(values.slice(-rowLabels.length)).toEqual(alone.values)
  }
  expect(most).toBe(mostSamplesAtOnce)
})
