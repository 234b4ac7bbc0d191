import type { FloatMatrix } from '../formats/matrix.ts'
import type { Audio } from '../formats/speech/audio.ts'
import { type FeatureConfig, framesPerSecond } from '../schema/job/features.ts'
import { featureAddon } from '../backend/feature-kernels.ts'
import { resample } from './resample.ts'

export const frameLengthMs = 25

export function featureDimension(config: FeatureConfig): number {
  return config.kind === 'mfcc' ? config.cepstra : config.bins
}

/** Filter bank or MFCC as Kaldi computes them without dither: [whole frames, dimension], not normalised. */
export function computeFeatures(audio: Audio, config: FeatureConfig): FloatMatrix {
  const { sampleRate, bins, lowHz, highHz = sampleRate / 2, energy } = config
  const { samples } = resample(audio, sampleRate)
  const frameSamples = Math.floor((sampleRate * frameLengthMs) / 1000)
  const shiftSamples = sampleRate / framesPerSecond
  const rows = Math.max(0, 1 + Math.floor((samples.length - frameSamples) / shiftSamples))
  const cols = featureDimension(config)
  const cepstra = config.kind === 'mfcc' ? cols : 0
  const data = new Float32Array(rows * cols)
  featureAddon().melFeatures(
    { sampleRate, frameSamples, shiftSamples, bins, lowHz, highHz, cepstra, energy },
    samples,
    data,
  )
  return { rows, cols, data }
}
