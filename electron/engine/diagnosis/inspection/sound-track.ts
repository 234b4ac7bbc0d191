import FFT from 'fft.js'
import { type Audio, readAudio } from '../../formats/speech/audio.ts'
import type { AudioSource } from '../../schema/view/evidence.ts'
import type { MapTile, Sound, TimeWindow, WaveformTile } from '../../schema/view/inspection.ts'

const fullScale = 32768
/** The waveform keeps the extremes of blocks this long, so that an hour in view is not scanned sample by sample. */
const blockSamples = 256

/** A broad-band spectrogram, as phoneticians read them: formants and pitch pulses show, harmonics do not. */
const spectrogram = { windowSeconds: 0.006, topHz: 8000, rangeDb: 60, preEmphasis: 0.97, mostColumns: 2400 }

function blockExtremes(samples: Float32Array): { lows: Float32Array; highs: Float32Array } {
  const lows = new Float32Array(Math.ceil(samples.length / blockSamples))
  const highs = new Float32Array(lows.length)
  for (let block = 0; block < lows.length; block++) {
    let [low, high] = [0, 0]
    for (
      let index = block * blockSamples, end = Math.min(samples.length, index + blockSamples);
      index < end;
      index++
    ) {
      if (samples[index] < low) low = samples[index]
      if (samples[index] > high) high = samples[index]
    }
    lows[block] = low
    highs[block] = high
  }
  return { lows, highs }
}

/** An utterance's recording, from which the window takes only what it shows or plays. */
export class SoundTrack {
  readonly seconds: number
  private readonly blocks: ReturnType<typeof blockExtremes>
  private readonly peak: number
  private readonly taper: Float64Array
  private readonly fft: FFT
  private readonly bins: number
  private loudestDb?: number

  static read({ file, start, end }: AudioSource): SoundTrack {
    return new SoundTrack(readAudio(file, { start, end }))
  }

  constructor(private readonly audio: Audio) {
    const { samples, sampleRate } = audio
    this.seconds = samples.length / sampleRate
    this.blocks = blockExtremes(samples)
    this.peak =
      this.blocks.highs.reduce((peak, high, block) => Math.max(peak, high, -this.blocks.lows[block]), 0) || 1
    const length = Math.round(spectrogram.windowSeconds * sampleRate)
    this.taper = new Float64Array(length).map((_, index) => Math.sin((Math.PI * (index + 0.5)) / length) ** 2)
    this.fft = new FFT(2 ** Math.ceil(Math.log2(2 * length)))
    this.bins = Math.floor(this.fft.size * Math.min(0.5, spectrogram.topHz / sampleRate))
  }

  sound(start: number, end: number): Sound {
    const { samples, sampleRate } = this.audio
    const part = samples.subarray(Math.round(start * sampleRate), Math.round(end * sampleRate))
    return { sampleRate, samples: part.map((sample) => sample / fullScale) }
  }

  waveform({ start, end, pixels }: TimeWindow): WaveformTile {
    const { samples, sampleRate } = this.audio
    const perColumn = ((end - start) * sampleRate) / pixels
    const unit = perColumn >= 4 * blockSamples ? blockSamples : 1
    const { lows, highs } = unit === 1 ? { lows: samples, highs: samples } : this.blocks
    const [low, high] = [new Float32Array(pixels), new Float32Array(pixels)]
    const indexAt = (column: number): number => Math.floor((start * sampleRate + column * perColumn) / unit)
    for (let column = 0; column < pixels && indexAt(column) < lows.length; column++) {
      let [least, most] = [Infinity, -Infinity]
      // Each column shares its last sample with the next, which joins them into a line.
      for (
        let index = indexAt(column), last = Math.min(lows.length - 1, indexAt(column + 1));
        index <= last;
        index++
      ) {
        least = Math.min(least, lows[index])
        most = Math.max(most, highs[index])
      }
      low[column] = least / this.peak
      high[column] = most / this.peak
    }
    return { start, end, low, high }
  }

  spectrogram({ start, end, pixels }: TimeWindow): MapTile {
    const columns = Math.min(pixels, spectrogram.mostColumns)
    this.loudestDb ??= Math.ceil(this.spectra(0, this.seconds, 2000).reduce((a, b) => Math.max(a, b)))
    const binHz = this.audio.sampleRate / this.fft.size
    return {
      start,
      end,
      columns,
      rowLabels: Array.from(
        { length: this.bins },
        (_, bin) => `${Number(((bin * binHz) / 1000).toFixed(2))} kHz`,
      ),
      values: this.spectra(start, end, columns),
      exact: true,
      range: [this.loudestDb - spectrogram.rangeDb, this.loudestDb],
    }
  }

  /** [columns, bins] in dB of full scale, each column centred on its own moment. */
  private spectra(start: number, end: number, columns: number): Float32Array {
    const {
      audio: { samples, sampleRate },
      taper,
      fft,
      bins,
    } = this
    const [frame, spectrum] = [new Float64Array(fft.size), new Float64Array(2 * fft.size)]
    const sampleAt = (index: number): number => (index >= 0 && index < samples.length ? samples[index] : 0)
    const gain = 4 / (taper.length * fullScale)
    const levels = new Float32Array(columns * bins)
    for (let column = 0; column < columns; column++) {
      const first = Math.round(
        (start + ((end - start) * (column + 0.5)) / columns) * sampleRate - taper.length / 2,
      )
      for (let index = 0; index < taper.length; index++) {
        frame[index] =
          gain *
          taper[index] *
          (sampleAt(first + index) - spectrogram.preEmphasis * sampleAt(first + index - 1))
      }
      fft.realTransform(spectrum, frame)
      for (let bin = 0; bin < bins; bin++) {
        levels[column * bins + bin] =
          10 * Math.log10(spectrum[2 * bin] ** 2 + spectrum[2 * bin + 1] ** 2 + 1e-15)
      }
    }
    return levels
  }
}
