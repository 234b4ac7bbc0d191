import { expect, test } from 'vitest'
import { SoundTrack } from './sound-track.ts'

const sampleRate = 16_000
const tone = (hertz, amplitude) =>
  new Float32Array(sampleRate).map(
    (_, index) => amplitude * Math.sin((2 * Math.PI * hertz * index) / sampleRate),
  )

test('a tone shows at its frequency, at the level that pre-emphasis gives it', () => {
  const { values, rowLabels } = new SoundTrack({ sampleRate, samples: tone(2000, 16384) }).spectrogram({
    start: 0.4,
    end: 0.6,
    pixels: 1,
  })
  const level = Math.max(...values)
  expect(rowLabels[values.indexOf(level)]).toBe('2 kHz')
  const emphasis = Math.hypot(1 - 0.97 * Math.cos(Math.PI / 4), 0.97 * Math.sin(Math.PI / 4))
  expect(level).toBeCloseTo(20 * Math.log10(0.5 * emphasis), 1)
})

test.each([4, 400])('a click of one sample shows in a waveform of %i columns', (pixels) => {
  const samples = new Float32Array(sampleRate)
  samples[9010] = -300
  const { low, high } = new SoundTrack({ sampleRate, samples }).waveform({ start: 0, end: 1, pixels })
  expect(low.indexOf(-1)).toBe(Math.floor((9010 / sampleRate) * pixels))
  expect(Math.max(...high)).toBe(0)
})

test('a sound is cut to the recording, at full scale 1', () => {
  const { samples } = new SoundTrack({ sampleRate, samples: tone(1000, 16384) }).sound(0.75, 2)
  expect(samples).toHaveLength(sampleRate / 4)
  expect(Math.max(...samples)).toBeCloseTo(0.5)
})
