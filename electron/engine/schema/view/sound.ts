// A recording as the window asks for it: only the part that it shows or plays.
import { z } from 'zod'

/** `start` and `end` are seconds into the file (default: all of it). Without `channel`, the channels are mixed. */
export const AudioSource = z.strictObject({
  file: z.string().min(1),
  channel: z.int().min(0).optional(),
  start: z.number().min(0).optional(),
  end: z.number().min(0).optional(),
})
export type AudioSource = z.output<typeof AudioSource>

export const SpectrogramSettings = z.strictObject({
  /** The highest frequency shown, if the recording reaches it. */
  topHz: z.number().min(200).max(48_000),
  /** The effective length, as Praat counts it: 5 ms shows formants and pitch pulses, 30 ms harmonics. */
  windowMs: z.number().min(1).max(100),
  /** How far below the loudest level the colours reach. */
  rangeDb: z.number().min(10).max(150),
})
export type SpectrogramSettings = z.output<typeof SpectrogramSettings>

export const PitchSettings = z.strictObject({
  floorHz: z.number().min(25).max(1000),
  ceilingHz: z.number().min(50).max(2000),
})
export type PitchSettings = z.output<typeof PitchSettings>

export const FormantSettings = z.strictObject({
  /** Five formants are sought below this: about 5,000 Hz for men, and 5,500 Hz for women. */
  ceilingHz: z.number().min(2000).max(10_000),
})
export type FormantSettings = z.output<typeof FormantSettings>

/** Pitch and formants are measured only in views up to this long, in which they can be read. */
export const longestContourSeconds = 20

/** Frequencies through time. */
export interface Contours {
  readonly seconds: Float64Array
  /** One for the pitch, or one for each formant from the lowest. NaN where there is none. */
  readonly hertz: readonly Float32Array[]
}

/** The lowest and highest sample in each column, scaled so that the recording's peak is 1. */
export interface WaveformTile {
  readonly start: number
  readonly end: number
  readonly low: Float32Array
  readonly high: Float32Array
}

/** Longer sounds are fetched and played a piece at a time. */
export const longestSoundSeconds = 60

/** Mono samples from -1 to 1. */
export interface Sound {
  readonly sampleRate: number
  readonly samples: Float32Array
}
