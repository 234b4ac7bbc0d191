import { z } from 'zod'

export const HmmConfig = z.strictObject({
  maxStates: z
    .int()
    .min(1)
    .default(2000)
    .describe('Most tied triphone states; every phone has three in any case, so 1 gives monophones'),
  chainStates: z
    .int()
    .min(1)
    .default(1200)
    .describe('Most tied left-biphone states, for lattice-free MMI; every phone has two in any case'),
  minExamples: z
    .int()
    .min(1)
    .default(30)
    .describe('A tied state must be heard this often in the training data'),
  alignWith: z
    .enum(['network', 'gaussians'])
    .default('network')
    .describe(
      'What aligns the corpus for a later stage that needs no lattices: the stage before, or the fast start',
    ),
  latticeBeam: z
    .number()
    .positive()
    .default(8)
    .describe('A lattice holds the rivals within this distance of its best path, after division by amf'),
})
export type HmmConfig = z.output<typeof HmmConfig>

export const DecodingConfig = z.strictObject({
  lmWeight: z
    .number()
    .min(0)
    .optional()
    .describe('Multiplies language model log probabilities (default: tuned on dev)'),
  wordPenalty: z
    .number()
    .optional()
    .describe('Added to a path’s score for each word; negative gives fewer words (default: tuned on dev)'),
  priorScale: z
    .number()
    .min(0)
    .optional()
    .describe('Multiplies the log priors that are subtracted from the scores (default: tuned on dev)'),
  beam: z
    .number()
    .positive()
    .default(12)
    .describe('Paths this far behind the best are dropped, in units of lmWeight'),
  maxActive: z.int().min(1).max(10_000_000).default(3000).describe('Most paths kept at a frame'),
  mergeHomophones: z
    .boolean()
    .default(false)
    .describe('Scoring counts words with the same pronunciations, such as O and OH, as one'),
})
export type DecodingConfig = z.output<typeof DecodingConfig>

const Interval = z.tuple([z.number(), z.number()])

export const ErrorCounts = z.object({
  /** In the reference. */
  words: z.int(),
  errors: z.int(),
  substitutions: z.int(),
  deletions: z.int(),
  insertions: z.int(),
})
export type ErrorCounts = z.output<typeof ErrorCounts>

/** Percentages, with a 95% bootstrap interval over utterances. */
export const ErrorRate = z.object({ ...ErrorCounts.shape, wer: z.number(), interval: Interval })
export type ErrorRate = z.output<typeof ErrorRate>

/** One system's error rate less another's on the same utterances, in points, with a paired 95% interval. */
export const ErrorRateDifference = z.object({ difference: z.number(), interval: Interval })
export type ErrorRateDifference = z.output<typeof ErrorRateDifference>

/** A path scores its frames, less priorScale x their log priors, plus lmWeight x its log probability and wordPenalty a word. */
export const DecodingWeights = z.object({
  lmWeight: z.number(),
  wordPenalty: z.number(),
  priorScale: z.number(),
})
export type DecodingWeights = z.output<typeof DecodingWeights>

/** A word that was heard right, or what was said and what was heard, of which one may be empty. */
export const WordPair = z.union([z.tuple([z.string()]), z.tuple([z.string(), z.string()])])
export type WordPair = z.output<typeof WordPair>

export const UtteranceErrors = z.object({
  key: z.string(),
  hypothesis: z.string(),
  ...ErrorCounts.shape,
  /** Of the words as they were compared. Version 1 stored none. */
  alignment: z.array(WordPair).optional(),
  /** When each word that was heard starts and ends, in seconds, in the order of `alignment`. Greedy decoding has none. */
  times: z.array(z.tuple([z.number(), z.number()])).optional(),
  /** `search`: no path reached the end, so the hypothesis is only a beginning. `unreadable`: nothing was heard. */
  failure: z.enum(['search', 'unreadable']).optional(),
})
export type UtteranceErrors = z.output<typeof UtteranceErrors>

/** stages/<name>/dev.json: how a finished stage did on held-out data, with the weights that were tuned there. */
export const StageDecoding = z.object({
  /** Of the checkpoint that is the stage's result. */
  step: z.int(),
  weights: DecodingWeights,
  errorRate: ErrorRate,
  /** This stage less the one before. */
  change: ErrorRateDifference.optional(),
  utterances: z.array(UtteranceErrors),
})
export type StageDecoding = z.output<typeof StageDecoding>
