import { limits } from '../formats/io/limits.ts'
import type { Audio } from '../formats/speech/audio.ts'
import { InputError } from '../schema/errors.ts'
import { featureAddon } from '../backend/feature-kernels.ts'

/** The same sound at another sample rate. A `speed` of 1.1 also plays it a tenth faster and higher, like a tape. */
export function resample(audio: Audio, sampleRate: number, speed = 1): Audio {
  const fromRate = Math.round(audio.sampleRate * speed)
  if (fromRate === sampleRate) return { sampleRate, samples: audio.samples }
  const length = Math.floor((audio.samples.length * sampleRate) / fromRate)
  if (length * Float32Array.BYTES_PER_ELEMENT > limits.bytesInMemory) {
    throw new InputError(`At ${sampleRate} Hz the recording would take over 2 GiB. Cut it into segments.`)
  }
  const samples = new Float32Array(length)
  featureAddon().resample(audio.samples, fromRate, samples, sampleRate)
  return { sampleRate, samples }
}
