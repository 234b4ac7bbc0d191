import type { Audio } from '../../formats/speech/audio.ts'
import {
  type Contours,
  type FormantSettings,
  longestContourSeconds,
  longestSoundSeconds,
  type PitchSettings,
  type Sound,
  type SpectrogramSettings,
  type WaveformTile,
} from '../../schema/view/sound.ts'
import type { MapTile, TimeWindow } from '../../schema/view/tracks.ts'
import { resample } from '../../features/resample.ts'
import { formantsOf } from './formants.ts'
import { pitchOf } from './pitch.ts'
import { mostSamplesAtOnce, type SampleSource } from './sample-source.ts'
import { fullScale, Spectra } from './spectra.ts'

/** The waveform keeps the extremes of blocks this long, so that an hour in view is not scanned sample by sample. */
const blockSamples = 256

/** A spectrogram tile has at most so many columns, and transforms at most so many samples in all. */
const tileLimits = { columns: 2400, samples: 2 ** 21 }
/** Sound is taken from this far beyond a stretch, so that the frames at its edges have whole windows. */
const contourMarginSeconds = 0.06
/** Pitch needs no more, and costs less. */
const pitchSampleRate = 16_000

function blockExtremes(audio: SampleSource): { lows: Float32Array; highs: Float32Array } {
  const lows = new Float32Array(Math.ceil(audio.length / blockSamples))
  const highs = new Float32Array(lows.length)
  for (let first = 0; first < audio.length; first += mostSamplesAtOnce) {
    const samples = audio.read(first, mostSamplesAtOnce)
    for (let from = 0; from < samples.length; from += blockSamples) {
      let [low, high] = [0, 0]
      for (let at = from, end = Math.min(samples.length, from + blockSamples); at < end; at++) {
        if (samples[at] < low) low = samples[at]
        if (samples[at] > high) high = samples[at]
      }
      lows[(first + from) / blockSamples] = low
      highs[(first + from) / blockSamples] = high
    }
  }
  return { lows, highs }
}

/** A recording, from which the window takes only what it shows or plays. */
export class RecordingView {
  private readonly blocks: ReturnType<typeof blockExtremes>
  private readonly peak: number
  private analysis?: { readonly name: string; readonly spectra: Spectra; readonly loudestDb: number }

  constructor(private readonly audio: SampleSource) {
    this.blocks = blockExtremes(audio)
    this.peak =
      this.blocks.highs.reduce((peak, high, block) => Math.max(peak, high, -this.blocks.lows[block]), 0) || 1
  }

  samples(start: number, end: number): Sound {
    const { samples, sampleRate } = this.part(start, Math.min(end, start + longestSoundSeconds))
    return { sampleRate, samples: samples.map((sample) => sample / fullScale) }
  }

  waveform({ start, end, pixels }: TimeWindow): WaveformTile {
    const { sampleRate } = this.audio
    const perColumn = ((end - start) * sampleRate) / pixels
    const unit = perColumn >= 4 * blockSamples ? blockSamples : 1
    const origin = unit === 1 ? Math.floor(start * sampleRate) : 0
    const samples = unit === 1 ? this.audio.read(origin, Math.ceil(pixels * perColumn) + 2) : undefined
    const { lows, highs } = samples ? { lows: samples, highs: samples } : this.blocks
    const [low, high] = [new Float32Array(pixels), new Float32Array(pixels)]
    const indexAt = (column: number): number =>
      Math.floor((start * sampleRate + column * perColumn) / unit) - origin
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

  spectrogram({ start, end, pixels }: TimeWindow, settings: SpectrogramSettings): MapTile {
    const { spectra, loudestDb } = this.analysisFor(settings)
    const { rows, rowHz } = spectra
    const columns = Math.min(pixels, mostColumns(spectra))
    return {
      start,
      end,
      columns,
      rowLabels: Array.from({ length: rows }, (_, row) => `${Math.round((row + 0.5) * rowHz)} Hz`),
      values: spectra.levels(start, end, columns),
      exact: true,
      range: [loudestDb - settings.rangeDb, loudestDb],
      topHz: rows * rowHz,
    }
  }

  pitch(start: number, end: number, settings: PitchSettings): Contours {
    return this.contours(start, end, (part) => pitchOf(resample(part, pitchSampleRate), this.peak, settings))
  }

  formants(start: number, end: number, settings: FormantSettings): Contours {
    return this.contours(start, end, (part) => formantsOf(part, this.peak, settings))
  }

  private part(start: number, end: number): Audio {
    const { sampleRate } = this.audio
    const [first, last] = [start, end].map((seconds) => Math.round(seconds * sampleRate))
    return { sampleRate, samples: this.audio.read(first, Math.max(0, last - first)) }
  }

  /** The window asks for its view with margins, which together are under twice as long. */
  private contours(start: number, end: number, measure: (part: Audio) => Contours): Contours {
    const from = Math.max(0, start - contourMarginSeconds)
    const { seconds, hertz } = measure(
      this.part(from, Math.min(end, start + 2 * longestContourSeconds) + contourMarginSeconds),
    )
    return { seconds: seconds.map((time) => from + time), hertz }
  }

  private analysisFor(settings: SpectrogramSettings): NonNullable<RecordingView['analysis']> {
    const name = `${settings.windowMs} ${settings.topHz}`
    if (this.analysis?.name === name) return this.analysis
    const spectra = new Spectra(this.audio, settings)
    const overall = spectra.levels(0, this.audio.length / this.audio.sampleRate, mostColumns(spectra))
    return (this.analysis = { name, spectra, loudestDb: Math.ceil(overall.reduce((a, b) => Math.max(a, b))) })
  }
}

function mostColumns({ transformSize }: Spectra): number {
  return Math.min(tileLimits.columns, Math.ceil(tileLimits.samples / transformSize))
}
