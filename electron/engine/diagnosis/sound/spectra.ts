import FFT from 'fft.js'
import type { SpectrogramSettings } from '../../schema/view/sound.ts'
import { mostSamplesAtOnce, type SampleSource } from './sample-source.ts'

/** Samples are on the 16-bit scale. */
export const fullScale = 32768
const preEmphasis = 0.97
const fewestRows = 96
const longestTransform = 2 ** 14

/** Twice as long as its effective length, by which it is named, and without side lobes to speak of. */
export function gaussianWindow(effectiveSeconds: number, sampleRate: number): Float64Array {
  const length = Math.round(2 * effectiveSeconds * sampleRate)
  const edge = Math.exp(-12)
  return new Float64Array(length).map(
    (_, at) => (Math.exp(-48 * ((at + 0.5) / length - 0.5) ** 2) - edge) / (1 - edge),
  )
}

/** A recording's short-time spectra. Row r is the band from r to r + 1 times `rowHz`. */
export class Spectra {
  readonly rows: number
  readonly rowHz: number
  readonly transformSize: number
  private readonly taper: Float64Array
  private readonly fft: FFT

  constructor(
    private readonly audio: SampleSource,
    { windowMs, topHz }: SpectrogramSettings,
  ) {
    const { sampleRate } = audio
    const top = Math.min(topHz, sampleRate / 2)
    this.taper = gaussianWindow(windowMs / 1000, sampleRate)
    const wanted = Math.max(this.taper.length, Math.min(longestTransform, (fewestRows * sampleRate) / top))
    this.transformSize = 2 ** Math.ceil(Math.log2(wanted))
    this.fft = new FFT(this.transformSize)
    this.rowHz = sampleRate / this.transformSize
    this.rows = Math.round(top / this.rowHz)
  }

  /** [columns, rows] in dB of full scale after pre-emphasis, each column centred on its own moment. */
  levels(start: number, end: number, columns: number): Float32Array {
    const { taper, fft, rows } = this
    const { audio } = this
    const [frame, spectrum] = [new Float64Array(fft.size), new Float64Array(2 * fft.size)]
    const firstOf = (column: number): number =>
      Math.round((start + ((end - start) * (column + 0.5)) / columns) * audio.sampleRate - taper.length / 2)
    const span = firstOf(columns - 1) - firstOf(0)
    // Far out, the columns are few and far between, and each reads only its own window.
    const reach = (span <= mostSamplesAtOnce ? span : 0) + taper.length + 1
    let [origin, samples] = [-Infinity, new Float32Array(0) as Float32Array]
    const sampleAt = (index: number): number =>
      index >= origin && index - origin < samples.length ? samples[index - origin] : 0
    const powerAt = (bin: number): number => spectrum[2 * bin] ** 2 + spectrum[2 * bin + 1] ** 2
    const gain = 2 / (taper.reduce((sum, weight) => sum + weight) * fullScale)
    const levels = new Float32Array(columns * rows)
    for (let column = 0; column < columns; column++) {
      const first = firstOf(column)
      if (first + taper.length > origin + reach)
        samples = audio.read((origin = Math.max(0, first - 1)), reach)
      for (let at = 0; at < taper.length; at++)
        frame[at] = gain * taper[at] * (sampleAt(first + at) - preEmphasis * sampleAt(first + at - 1))
      fft.realTransform(spectrum, frame)
      for (let row = 0; row < rows; row++)
        levels[column * rows + row] = 10 * Math.log10((powerAt(row) + powerAt(row + 1)) / 2 + 1e-15)
    }
    return levels
  }
}
