// Pitch by Boersma's method (1993), with the settings that Praat has by default: the peaks of each frame's
// autocorrelation, corrected for the window, are candidates, and the cheapest path through them is the contour.
import FFT from 'fft.js'
import type { Audio } from '../../formats/speech/audio.ts'
import type { Contours, PitchSettings } from '../../schema/view/sound.ts'

const periodsInWindow = 3
const framesInWindow = 4
const mostCandidates = 8
const thresholds = { silence: 0.03, voicing: 0.45 }
/** `octave` favours the higher of two peaks an octave apart. The other two are paid a hundred times a second. */
const costs = { octave: 0.01, octaveJump: 0.35, voicingChange: 0.14 }

interface Candidate {
  /** NaN for no voicing. */
  readonly hertz: number
  readonly strength: number
}

/** Gives a frame's autocorrelation by lag, scaled so that lag 0 is 1. */
function autocorrelator(length: number): (frame: Float64Array) => (lag: number) => number {
  const fft = new FFT(2 ** Math.ceil(Math.log2(1.5 * length)))
  const [padded, spectrum] = [new Float64Array(fft.size), new Float64Array(2 * fft.size)]
  return (frame) => {
    padded.fill(0).set(frame)
    fft.realTransform(spectrum, padded)
    // The power spectrum is real and even, so a forward transform inverts it.
    for (let bin = 0; bin <= fft.size / 2; bin++)
      padded[bin] = padded[(fft.size - bin) % fft.size] = spectrum[2 * bin] ** 2 + spectrum[2 * bin + 1] ** 2
    const lags = new Float64Array(2 * fft.size)
    fft.realTransform(lags, padded)
    return (lag) => lags[2 * lag] / lags[0]
  }
}

function voicedCandidates(
  correlation: (lag: number) => number,
  sampleRate: number,
  { floorHz, ceilingHz }: PitchSettings,
): Candidate[] {
  const candidates: Candidate[] = []
  for (let lag = Math.max(2, Math.floor(sampleRate / ceilingHz)); lag <= sampleRate / floorHz + 1; lag++) {
    const [left, peak, right] = [correlation(lag - 1), correlation(lag), correlation(lag + 1)]
    if (!(peak > thresholds.voicing / 2 && peak > left && peak >= right)) continue
    const shift = (right - left) / (2 * (2 * peak - left - right))
    const [hertz, height] = [sampleRate / (lag + shift), peak + ((right - left) * shift) / 4]
    // A correlation above 1 is an effect of the window, and no sign of better voicing.
    const strength = Math.min(height, 1 / height) - costs.octave * Math.log2(ceilingHz / hertz)
    if (hertz >= floorHz && hertz <= ceilingHz) candidates.push({ hertz, strength })
  }
  return candidates.sort((a, b) => b.strength - a.strength).slice(0, mostCandidates)
}

function bestPath(frames: readonly (readonly Candidate[])[], stepSeconds: number): Float32Array {
  const costOf = ({ hertz: from }: Candidate, { hertz: to }: Candidate): number => {
    if (Number.isNaN(from) !== Number.isNaN(to)) return costs.voicingChange
    return Number.isNaN(to) ? 0 : costs.octaveJump * Math.abs(Math.log2(from / to))
  }
  let totals = [0]
  const origins = frames.map((candidates, frame) => {
    const arrivals = candidates.map((to) =>
      totals.map((total, from) =>
        frame === 0 ? 0 : total - costOf(frames[frame - 1][from], to) / (100 * stepSeconds),
      ),
    )
    totals = arrivals.map((ways, to) => Math.max(...ways) + candidates[to].strength)
    return arrivals.map((ways) => ways.indexOf(Math.max(...ways)))
  })
  const path = new Float32Array(frames.length)
  for (
    let frame = frames.length - 1, at = totals.indexOf(Math.max(...totals));
    frame >= 0;
    at = origins[frame--][at]
  )
    path[frame] = frames[frame][at].hertz
  return path
}

/** `peak` is the largest sample of the whole recording, against which silence is judged. */
export function pitchOf({ samples, sampleRate }: Audio, peak: number, settings: PitchSettings): Contours {
  const length = Math.round((periodsInWindow * sampleRate) / settings.floorHz)
  const step = Math.round(length / framesInWindow)
  const taper = new Float64Array(length).map((_, at) => Math.sin((Math.PI * (at + 0.5)) / length) ** 2)
  const correlate = autocorrelator(length)
  const ofTaper = correlate(taper)
  const count = Math.max(0, Math.floor((samples.length - length) / step) + 1)
  const frames = Array.from({ length: count }, (_, frame): Candidate[] => {
    const raw = samples.subarray(frame * step, frame * step + length)
    const mean = raw.reduce((sum, sample) => sum + sample, 0) / length
    const tapered = taper.map((weight, at) => weight * (raw[at] - mean))
    const loudness =
      tapered
        .subarray(length / 3, (2 * length) / 3)
        .reduce((most, sample) => Math.max(most, Math.abs(sample)), 0) / peak
    const quietness = Math.max(0, 2 - (loudness * (1 + thresholds.voicing)) / thresholds.silence)
    const ofFrame = correlate(tapered)
    return [
      { hertz: NaN, strength: thresholds.voicing + quietness },
      ...voicedCandidates((lag) => ofFrame(lag) / ofTaper(lag), sampleRate, settings),
    ]
  })
  return {
    seconds: new Float64Array(count).map((_, frame) => (frame * step + length / 2) / sampleRate),
    hertz: [bestPath(frames, step / sampleRate)],
  }
}
