import { loadAddon } from './addon.ts'

/** `MelOptions` in native/cpu/speech/mel_features.h. */
interface MelOptions {
  readonly sampleRate: number
  readonly frameSamples: number
  readonly shiftSamples: number
  readonly bins: number
  readonly lowHz: number
  readonly highHz: number
  readonly cepstra: number
  readonly energy: boolean
}

interface FeatureAddon {
  melFeatures(options: MelOptions, samples: Float32Array, features: Float32Array): void
  resample(input: Float32Array, fromRate: number, output: Float32Array, toRate: number): void
}

export const featureAddon = (): FeatureAddon => loadAddon<FeatureAddon>()
