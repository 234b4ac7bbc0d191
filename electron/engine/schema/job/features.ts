import { z } from 'zod'
import { framesIn, standardClock } from '../frame-clock.ts'

/** Of the features that are computed here. */
export const framesPerSecond = framesIn(standardClock, 1)

const maskCount = z.int().min(0).max(100)

export const SpecAugmentConfig = z.strictObject({
  frequencyMasks: maskCount.default(2).describe('Bands hidden in an utterance'),
  frequencyWidth: z.int().min(0).default(6).describe('Most dimensions in a band'),
  timeMasksPerSecond: z
    .number()
    .min(0)
    .max(100)
    .default(1)
    .describe('Stretches hidden for each second of speech'),
  timeWidth: z.int().min(0).default(10).describe('Most frames in a stretch'),
  coloring: z
    .number()
    .min(0)
    .default(0)
    .describe(
      'Size of a smooth random offset across the bands, as from another microphone, in standard deviations',
    ),
})
export type SpecAugmentConfig = z.output<typeof SpecAugmentConfig>

const chance = z.number().min(0).max(1)
const range = (least: number, most: number): z.ZodTuple<[z.ZodNumber, z.ZodNumber], null> =>
  z.tuple([z.number().min(least).max(most), z.number().min(least).max(most)])

export const AugmentConfig = z.strictObject({
  copies: z
    .int()
    .min(1)
    .max(20)
    .default(1)
    .describe('Degraded copies of each recording, each at one of the speeds'),
  reverb: chance.default(0.4).describe('Chance that a copy is heard in a room'),
  reverbSeconds: range(0.05, 2)
    .default([0.2, 0.7])
    .describe('Least and most time for the echo to fall by 60 dB'),
  noise: chance.default(0.6).describe('Chance that a copy gets noise'),
  snrDb: range(-20, 80).default([5, 25]).describe('Least and most ratio of speech to noise, in dB'),
  telephone: chance.default(0.3).describe('Chance that a copy keeps only the telephone band'),
  seed: z.int().default(1).describe('Seeds the rooms and the noise'),
})
export type AugmentConfig = z.output<typeof AugmentConfig>

export const FeatureConfig = z
  .strictObject({
    kind: z.enum(['fbank', 'mfcc']).default('fbank').describe('Log mel filter bank, or cepstra'),
    bins: z.int().min(3).max(256).default(23).describe('Mel filters'),
    cepstra: z.int().min(1).max(256).default(13).describe('MFCC only: coefficients kept'),
    energy: z.boolean().default(true).describe('MFCC only: log energy takes the place of C0'),
    sampleRate: z
      .int()
      .min(4000)
      .max(192_000)
      .multipleOf(framesPerSecond)
      .default(16_000)
      .describe('Recordings are resampled to this rate, in Hz'),
    lowHz: z.number().min(0).default(20).describe('Lower edge of the first filter'),
    highHz: z
      .number()
      .positive()
      .optional()
      .describe('Upper edge of the last filter (default: half the sample rate)'),
    normalizeBy: z
      .enum(['speaker', 'utterance', 'none'])
      .default('speaker')
      .describe('Whose mean is subtracted from each dimension'),
    normalizeVariance: z.boolean().default(true).describe('Also divide by the standard deviation'),
    digitalSilence: z
      .enum(['fill', 'keep'])
      .default('fill')
      .describe('Frames of zeros are filled with the recording’s own background, or kept as they are'),
    speeds: z
      .array(z.number().min(0.5).max(2).multipleOf(0.01))
      .min(1)
      .default([1])
      .describe('Trains on a copy of each recording at each of these speeds, such as 0.9, 1 and 1.1'),
    augment: AugmentConfig.optional().describe(
      'Also trains on copies with synthetic rooms, noise or a telephone’s band',
    ),
    specAugment: SpecAugmentConfig.optional().describe(
      'Hides random bands and stretches, anew in each epoch',
    ),
  })
  .superRefine((config, context) => {
    const refuse = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [key], message })
    const nyquist = config.sampleRate / 2
    if (config.kind === 'mfcc' && config.cepstra > config.bins)
      refuse('cepstra', `${config.bins} filters give at most ${config.bins} cepstra`)
    if ((config.highHz ?? 0) > nyquist) refuse('highHz', `At most half the sample rate, ${nyquist}`)
    if (config.lowHz >= (config.highHz ?? nyquist)) refuse('lowHz', 'Must be below the upper edge')
    if (new Set(config.speeds).size < config.speeds.length) refuse('speeds', 'List each speed once')
  })
export type FeatureConfig = z.output<typeof FeatureConfig>

/** The settings for recordings that are not trained on. */
export function withoutAugmentation(config: FeatureConfig): FeatureConfig {
  return { ...config, speeds: [1], augment: undefined }
}
