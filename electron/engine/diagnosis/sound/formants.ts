// Formants as phoneticians measure them: the resonances of a linear predictor, two poles to each, fitted by Burg's method
// to 25 ms of sound that has been cut off at the formant ceiling.
import { resample } from '../../features/resample.ts'
import type { Audio } from '../../formats/speech/audio.ts'
import type { Contours, FormantSettings } from '../../schema/view/sound.ts'
import { gaussianWindow } from './spectra.ts'

const formantsUnderCeiling = 5
const windowSeconds = 0.025
const mostFrames = 1500
/** Pre-emphasis begins here, and a resonance this close to either end of the band is no formant. */
const edgeHz = 50
/** A frame whose largest sample is below this share of the recording's, 30 dB down, gets no formants. */
const leastLoudness = 0.03

/** The prediction error filter: [1, a1, ..., an]. `forward` is overwritten. */
function burg(forward: Float64Array, order: number): number[] {
  const backward = forward.slice()
  let filter = [1]
  for (let stage = 1; stage <= order; stage++) {
    let [cross, energy] = [0, 0]
    for (let at = stage; at < forward.length; at++) {
      cross += forward[at] * backward[at - 1]
      energy += forward[at] * forward[at] + backward[at - 1] * backward[at - 1]
    }
    const reflection = energy > 0 ? (-2 * cross) / energy : 0
    for (let at = forward.length - 1; at >= stage; at--) {
      backward[at] = backward[at - 1] + reflection * forward[at]
      forward[at] += reflection * backward[at - 1]
    }
    filter = [...filter, 0].map((value, at, old) => value + reflection * old[stage - at])
  }
  return filter
}

/** The angles of a monic polynomial's roots, found all at once by Durand and Kerner's iteration. */
function rootAngles(coefficients: readonly number[]): number[] {
  const order = coefficients.length - 1
  const start = Array.from({ length: order }, (_, root) => (2 * Math.PI * root) / order + 0.4)
  const [real, imaginary] = [
    start.map((angle) => 0.9 * Math.cos(angle)),
    start.map((angle) => 0.9 * Math.sin(angle)),
  ]
  for (let round = 0, moved = 1; round < 100 && moved > 1e-12; round++) {
    moved = 0
    for (let root = 0; root < order; root++) {
      const [x, y] = [real[root], imaginary[root]]
      let [valueX, valueY, gapX, gapY] = [1, 0, 1, 0]
      for (let other = 0; other < order; other++) {
        ;[valueX, valueY] = [valueX * x - valueY * y + coefficients[other + 1], valueX * y + valueY * x]
        const [dx, dy] = other === root ? [1, 0] : [x - real[other], y - imaginary[other]]
        ;[gapX, gapY] = [gapX * dx - gapY * dy, gapX * dy + gapY * dx]
      }
      const size = gapX * gapX + gapY * gapY
      real[root] -= (valueX * gapX + valueY * gapY) / size
      imaginary[root] -= (valueY * gapX - valueX * gapY) / size
      moved += (valueX * valueX + valueY * valueY) / size
    }
  }
  return real.map((x, root) => Math.atan2(imaginary[root], x))
}

/** `peak` is the largest sample of the whole recording, against which silence is judged. */
export function formantsOf(audio: Audio, peak: number, { ceilingHz }: FormantSettings): Contours {
  const { samples, sampleRate } = resample(audio, Math.min(audio.sampleRate, Math.round(2 * ceilingHz)))
  // A telephone's band holds fewer, and asking for five there would find one that is not.
  const formantCount = Math.round((formantsUnderCeiling * sampleRate) / (2 * ceilingHz))
  const taper = gaussianWindow(windowSeconds, sampleRate)
  const { length } = taper
  const step = Math.round(Math.max((windowSeconds * sampleRate) / 4, samples.length / mostFrames))
  const count = Math.max(0, Math.floor((samples.length - length - 1) / step) + 1)
  const emphasis = Math.exp((-2 * Math.PI * edgeHz) / sampleRate)
  const hertz = Array.from({ length: formantCount }, () => new Float32Array(count).fill(NaN))
  for (let frame = 0; frame < count; frame++) {
    const raw = samples.subarray(frame * step, frame * step + length + 1)
    if (taper.every((weight, at) => weight * Math.abs(raw[at]) < leastLoudness * peak)) continue
    const tapered = taper.map((weight, at) => weight * (raw[at + 1] - emphasis * raw[at]))
    rootAngles(burg(tapered, 2 * formantCount))
      .map((angle) => (angle * sampleRate) / (2 * Math.PI))
      .filter((frequency) => frequency > edgeHz && frequency < sampleRate / 2 - edgeHz)
      .sort((a, b) => a - b)
      .slice(0, formantCount)
      .forEach((frequency, formant) => (hertz[formant][frame] = frequency))
  }
  return {
    seconds: new Float64Array(count).map((_, frame) => (frame * step + 1 + length / 2) / sampleRate),
    hertz,
  }
}
