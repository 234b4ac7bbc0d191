import { readAudio, readAudioInfo } from '../../formats/speech/audio.ts'
import type { AudioSource } from '../../schema/view/sound.ts'

/** One channel of a recording, on the 16-bit scale, of which any part can be had without holding the whole. */
export interface SampleSource {
  readonly sampleRate: number
  readonly length: number
  /** Those of `count` samples from `first` that exist. `first` is not negative. */
  read(first: number, count: number): Float32Array
}

/** A recording of up to this many samples, about four minutes at 16 kHz, is read once and kept. */
export const mostSamplesAtOnce = 2 ** 22

export function heldSamples(samples: Float32Array, sampleRate: number): SampleSource {
  return {
    sampleRate,
    length: samples.length,
    read: (first, count) => samples.subarray(first, first + count),
  }
}

export function openSamples({ file, channel, start = 0, end = Infinity }: AudioSource): SampleSource {
  const { sampleRate, samples } = readAudioInfo(file)
  const origin = Math.round(start * sampleRate)
  const length = Math.max(0, Math.min(samples, Math.round(end * sampleRate)) - origin)
  const read = (first: number, count: number): Float32Array => {
    const [from, to] = [first, first + count].map(
      (sample) => (origin + Math.min(length, sample)) / sampleRate,
    )
    return readAudio(file, { channel, start: from, end: to }).samples
  }
  return length <= mostSamplesAtOnce ? heldSamples(read(0, length), sampleRate) : { sampleRate, length, read }
}
