// What other toolkits feed their models. Each takes a recording at the model's sample rate.
import FFT from 'fft.js'
import type { FloatMatrix } from '../formats/matrix.ts'
import type { Audio } from '../formats/speech/audio.ts'
import { FeatureConfig, framesPerSecond } from '../schema/job/features.ts'
import { computeFeatures, frameLengthMs } from './mel.ts'

/** Our samples are on the 16-bit scale; these toolkits' lie between -1 and 1. */
const fullScale = 32768

function meanAndVariance(
  values: Float32Array,
  first: number,
  step: number,
): [mean: number, variance: number] {
  const count = Math.ceil((values.length - first) / step)
  let [sum, squares] = [0, 0]
  for (let at = first; at < values.length; at += step) sum += values[at]
  const mean = sum / count
  for (let at = first; at < values.length; at += step) squares += (values[at] - mean) ** 2
  return [mean, squares / count]
}

/** [samples, 1], as Hugging Face's Wav2Vec2FeatureExtractor gives it. */
export function waveformOf({ samples }: Audio, isNormalized: boolean): FloatMatrix {
  const scaled = samples.map((sample) => sample / fullScale)
  const [mean, variance] = meanAndVariance(scaled, 0, 1)
  const deviation = Math.sqrt(variance + 1e-7)
  return {
    rows: samples.length,
    cols: 1,
    data: isNormalized ? scaled.map((sample) => (sample - mean) / deviation) : scaled,
  }
}

/** icefall's and Lhotse's: Kaldi's filter bank up to 400 Hz below half the rate, with frames centred and the edges mirrored. */
export function icefallFeatures({ samples, sampleRate }: Audio, bins: number): FloatMatrix {
  const [shift, length] = [sampleRate / framesPerSecond, Math.floor((sampleRate * frameLengthMs) / 1000)]
  const frames = Math.floor((samples.length + (shift >> 1)) / shift)
  const before = (length >> 1) - (shift >> 1)
  const period = 2 * samples.length
  const padded = new Float32Array(frames > 0 ? (frames - 1) * shift + length : 0).map((_, at) => {
    const place = (((at - before) % period) + period) % period
    return samples[Math.min(place, period - 1 - place)] / fullScale
  })
  return computeFeatures(
    { sampleRate, samples: padded },
    FeatureConfig.parse({ sampleRate, bins, highHz: sampleRate / 2 - 400 }),
  )
}

export interface NemoSettings {
  readonly bins: number
  readonly windowSeconds: number
  readonly shiftSeconds: number
  /** Default: the power of two that holds the window. */
  readonly fftSize?: number
  readonly normalize: 'per_feature' | 'all_features' | 'none'
}

/** Slaney's scale, librosa's default: linear up to 1 kHz, which is mel 15, and logarithmic above. */
const melStep = Math.log(6.4) / 27
const melOfHz = (hz: number): number => (hz < 1000 ? (15 * hz) / 1000 : 15 + Math.log(hz / 1000) / melStep)
const hzOfMel = (mel: number): number =>
  mel < 15 ? (1000 * mel) / 15 : 1000 * Math.exp((mel - 15) * melStep)

/** Triangles of equal area, each as its first FFT bin and its weights. */
function slaneyFilters(
  bins: number,
  fftSize: number,
  sampleRate: number,
): { first: number; weights: Float64Array }[] {
  const edge = (index: number): number => hzOfMel((melOfHz(sampleRate / 2) * index) / (bins + 1))
  const binHz = sampleRate / fftSize
  return Array.from({ length: bins }, (_, filter) => {
    const [low, centre, high] = [edge(filter), edge(filter + 1), edge(filter + 2)]
    const first = Math.ceil(low / binHz)
    const weights = new Float64Array(Math.floor(high / binHz) - first + 1).map((_, at) => {
      const hz = (first + at) * binHz
      return (
        (Math.max(0, Math.min((hz - low) / (centre - low), (high - hz) / (high - centre))) * 2) / (high - low)
      )
    })
    return { first, weights }
  })
}

/** NeMo's AudioToMelSpectrogramPreprocessor, as it runs outside training. */
export function nemoFeatures({ samples, sampleRate }: Audio, settings: NemoSettings): FloatMatrix {
  const { bins: cols, normalize } = settings
  const [length, shift] = [settings.windowSeconds, settings.shiftSeconds].map((seconds) =>
    Math.round(seconds * sampleRate),
  )
  const { fftSize = 2 ** Math.ceil(Math.log2(length)) } = settings
  const hann = new Float64Array(length).map(
    (_, at) => 0.5 - 0.5 * Math.cos((2 * Math.PI * at) / (length - 1)),
  )
  const filters = slaneyFilters(cols, fftSize, sampleRate)
  const emphasised = samples.map((sample, at) => (sample - (at > 0 ? 0.97 * samples[at - 1] : 0)) / fullScale)
  const fft = new FFT(fftSize)
  const [frame, spectrum] = [new Float64Array(fftSize), new Float64Array(2 * fftSize)]
  const rows = Math.floor(samples.length / shift)
  const data = new Float32Array(rows * cols)
  for (let row = 0; row < rows; row++) {
    // Frames are centred on multiples of the shift, with zeros beyond the recording.
    const start = row * shift - fftSize / 2 + ((fftSize - length) >> 1)
    for (let at = 0; at < length; at++) frame[at] = hann[at] * (emphasised[start + at] ?? 0)
    fft.realTransform(spectrum, frame)
    filters.forEach(({ first, weights }, col) => {
      let energy = 2 ** -24
      for (let at = 0, bin = 2 * first; at < weights.length; at++, bin += 2)
        energy += weights[at] * (spectrum[bin] ** 2 + spectrum[bin + 1] ** 2)
      data[row * cols + col] = Math.log(energy)
    })
  }
  const step = { per_feature: cols, all_features: 1, none: 0 }[normalize]
  for (let first = 0; first < step; first++) {
    const [mean, variance] = meanAndVariance(data, first, step)
    const count = data.length / step
    const deviation = Math.sqrt((variance * count) / Math.max(1, count - 1)) + 1e-5
    for (let at = first; at < data.length; at += step) data[at] = (data[at] - mean) / deviation
  }
  return { rows, cols, data }
}
