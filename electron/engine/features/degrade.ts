// Makes a clean recording sound like one from a room, a noisy place or a telephone. No sample moves in time.
import FFT from 'fft.js'
import type { RandomBelow } from '../backend/random.ts'
import type { Audio } from '../formats/speech/audio.ts'
import type { AugmentConfig } from '../schema/job/features.ts'
import { resample } from './resample.ts'

/** What is done to a copy, in this order. */
export interface Degradation {
  /** The time in which the room's echo falls by 60 dB. */
  readonly reverbSeconds?: number
  readonly snrDb?: number
  readonly telephone: boolean
}

const telephoneRate = 8000
const telephoneLowHz = 300

const uniform = (random: RandomBelow): number => random(2 ** 32) / 2 ** 32
/** With mean 0. */
const noiseSample = (random: RandomBelow): number => uniform(random) - 0.5

function powerOf(samples: Float32Array): number {
  let sum = 0
  for (let at = 0; at < samples.length; at++) sum += samples[at] * samples[at]
  return sum / samples.length
}

/** Each effect is drawn with its chance. If none is, the likeliest is taken, since the clean copy exists already. */
export function drawDegradation(config: AugmentConfig, random: RandomBelow): Degradation {
  const chances = [config.reverb, config.noise, config.telephone]
  const drawn = chances.map((chance) => uniform(random) < chance)
  if (!drawn.includes(true)) drawn[chances.indexOf(Math.max(...chances))] = true
  const within = ([least, most]: readonly [number, number]): number =>
    least + uniform(random) * (most - least)
  return {
    reverbSeconds: drawn[0] ? within(config.reverbSeconds) : undefined,
    snrDb: drawn[1] ? within(config.snrDb) : undefined,
    telephone: drawn[2],
  }
}

/** The direct sound at sample 0, then decaying noise that is 0 to 12 dB weaker in all. Its energy is 1. */
export function roomResponse(seconds: number, sampleRate: number, random: RandomBelow): Float32Array {
  const response = new Float32Array(Math.ceil(seconds * sampleRate))
  const firstEcho = Math.ceil(0.003 * sampleRate)
  for (let at = firstEcho, last = 0; at < response.length; at++) {
    // Walls and air take more of the high frequencies with every bounce.
    last += (1 - (0.8 * at) / response.length) * (noiseSample(random) - last)
    response[at] = last * 1000 ** (-at / response.length)
  }
  const echoEnergy = powerOf(response) * response.length
  response[0] = Math.sqrt(echoEnergy * 10 ** (1.2 * uniform(random)))
  const scale = (echoEnergy + response[0] ** 2) ** -0.5
  return response.map((value) => value * scale)
}

const transforms = new Map<number, FFT>()

/** The first `samples.length` samples of the convolution, by overlap and add. */
export function convolve(samples: Float32Array, response: Float32Array): Float32Array {
  const size = 2 ** Math.ceil(Math.log2(3 * response.length))
  const fft = transforms.get(size) ?? new FFT(size)
  transforms.set(size, fft)
  const [block, spectrum, filter] = [0, 1, 2].map(() => new Float64Array(2 * size))
  response.forEach((value, at) => (block[2 * at] = value))
  fft.transform(filter, block)

  const result = new Float32Array(samples.length)
  const step = size - response.length + 1
  // The response is real, so one block can ride in the real parts and the next in the imaginary ones.
  for (let first = 0; first < samples.length; first += 2 * step) {
    block.fill(0)
    for (let part = 0, start = first; part < 2; part++, start += step)
      for (let at = 0; at < Math.min(step, samples.length - start); at++)
        block[2 * at + part] = samples[start + at]
    fft.transform(spectrum, block)
    for (let at = 0; at < 2 * size; at += 2) {
      const real = spectrum[at] * filter[at] - spectrum[at + 1] * filter[at + 1]
      spectrum[at + 1] = spectrum[at] * filter[at + 1] + spectrum[at + 1] * filter[at]
      spectrum[at] = real
    }
    fft.inverseTransform(block, spectrum)
    for (let part = 0, start = first; part < 2; part++, start += step)
      for (let at = 0; at < Math.min(size, samples.length - start); at++)
        result[start + at] += block[2 * at + part]
  }
  return result
}

/** Adds noise of a random colour, from hiss to rumble, whose level drifts. */
function withNoise({ samples, sampleRate }: Audio, snrDb: number, random: RandomBelow): Float32Array {
  const smoothing = 0.03 ** uniform(random)
  const [driftDepth, driftHz] = [0.7 * uniform(random), 0.2 + 3 * uniform(random)]
  const noise = new Float32Array(samples.length)
  for (let at = 0, last = 0, gain = 1; at < noise.length; at++) {
    if (at % 32 === 0) gain = 1 + driftDepth * Math.sin((2 * Math.PI * driftHz * at) / sampleRate)
    last += smoothing * (noiseSample(random) - last)
    noise[at] = gain * last
  }
  const scale = Math.sqrt(powerOf(samples) / powerOf(noise) / 10 ** (snrDb / 10))
  for (let at = 0; at < noise.length; at++) noise[at] = samples[at] + scale * noise[at]
  return noise
}

/** Through 8 kHz and back, as a telephone recording would come, less what a second-order high-pass takes. */
function overTelephone(audio: Audio): Float32Array {
  const narrow = resample(audio, telephoneRate).samples.slice()
  const warped = Math.tan((Math.PI * telephoneLowHz) / telephoneRate)
  const gain = 1 / (1 + Math.SQRT2 * warped + warped ** 2)
  const feedback = [2 * (warped ** 2 - 1) * gain, (1 - Math.SQRT2 * warped + warped ** 2) * gain]
  for (let at = 0, first = 0, second = 0; at < narrow.length; at++) {
    const input = gain * narrow[at]
    const output = input + first
    first = second - 2 * input - feedback[0] * output
    second = input - feedback[1] * output
    narrow[at] = output
  }
  const result = new Float32Array(audio.samples.length)
  result.set(resample({ sampleRate: telephoneRate, samples: narrow }, audio.sampleRate).samples)
  return result
}

export function degrade(
  audio: Audio,
  { reverbSeconds, snrDb, telephone }: Degradation,
  random: RandomBelow,
): Audio {
  const { sampleRate } = audio
  let { samples } = audio
  if (reverbSeconds !== undefined)
    samples = convolve(samples, roomResponse(reverbSeconds, sampleRate, random))
  if (snrDb !== undefined) samples = withNoise({ sampleRate, samples }, snrDb, random)
  if (telephone) samples = overTelephone({ sampleRate, samples })
  return { sampleRate, samples }
}
