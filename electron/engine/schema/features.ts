import { z } from 'zod'

/** How recordings become features. A corpus of ready-made features ignores this. */
export const FeatureConfig = z.strictObject({
  kind: z.enum(['fbank', 'mfcc']).default('fbank').describe('Log mel filter bank, or cepstra'),
  bins: z.int().min(3).max(256).default(23).describe('Mel filters'),
})
export type FeatureConfig = z.output<typeof FeatureConfig>
