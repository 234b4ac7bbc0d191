// Each criterion's settings, and the plain facts by which everything outside criteria/ treats it.
import { z } from 'zod'
import type { DecodingWeights } from './search.ts'

const weight = z.number().min(0).max(1)

const latticeScales = {
  amf: z.number().positive().default(14).describe('Divides acoustic scores: 1 / Kaldi’s acoustic scale'),
  lmf: z
    .number()
    .default(14)
    .describe('Multiplies language model scores, before division by amf (not for Kaldi lattices)'),
  wp: z.number().default(0).describe('Added to every arc, before division by amf (not for Kaldi lattices)'),
  realign: z
    .boolean()
    .default(false)
    .describe('Realign the states of each reference phone, and train on those'),
  repeatScores: z
    .boolean()
    .default(true)
    .describe('A subsampling model’s row of scores serves all its frames. If false, such a model is refused'),
  smoothing: weight.default(0.95).describe('Share of the sequence gradient; the rest is cross entropy'),
}
const frameDropping = {
  frameDropThreshold: weight
    .default(1e-10)
    .describe('Frames whose reference state has a lower posterior give no gradient'),
}
const boost = z.number().min(0).describe('Favours competing paths by this much for each wrong frame')

export const CriterionConfig = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('cross-entropy').describe('Each frame’s label, on its own') }),
  z.strictObject({
    kind: z.literal('ctc').describe('The transcript, summed over all its alignments'),
    targets: z
      .enum(['transcripts', 'frame-labels'])
      .optional()
      .describe('Source of the targets (default: transcripts if there are any)'),
    blank: z
      .int()
      .min(0)
      .optional()
      .describe('Class of the blank (default: one with a name such as <blank>, or the last)'),
    delay: z.int().min(0).optional().describe('Frames by which a label may trail its reference segment'),
    priorScale: z
      .number()
      .min(0)
      .default(0)
      .describe('Weight of label priors; about 0.3 widens spikes to real durations'),
  }),
  z.strictObject({
    kind: z.literal('mmi').describe('The reference against a lattice of rivals'),
    ...latticeScales,
    ...frameDropping,
  }),
  z.strictObject({
    kind: z.literal('boosted-mmi').describe('MMI with a margin that grows with a rival’s errors'),
    boost: boost.default(0.1),
    ...latticeScales,
    ...frameDropping,
  }),
  z.strictObject({
    kind: z.literal('smbr').describe('The expected number of right frames over a lattice'),
    boost: boost.default(0),
    ...latticeScales,
  }),
  z.strictObject({
    kind: z
      .literal('lf-mmi')
      .describe('The reference against every phone sequence, at a third of the frame rate'),
    tolerance: z
      .int()
      .min(0)
      .default(5)
      .describe('Input frames by which a phone may start early or end late'),
    leak: weight
      .refine((leak) => leak === 0 || leak >= 1e-8, 'Give 0, or at least 1e-8')
      .default(0.1)
      .describe(
        'Share of a frame’s probability that may jump to any state of the denominator; 0 is many times slower',
      ),
    longHistories: z
      .int()
      .min(0)
      .default(500)
      .describe('4-gram histories in the denominator’s phone model, which is otherwise a trigram'),
    crossEntropy: z
      .number()
      .min(0)
      .default(0.1)
      .describe('Weight of a second output that learns the numerator’s occupancy'),
    l2: z.number().min(0).default(0.00005).describe('Weight of half the squares of the scores'),
  }),
  z.strictObject({
    kind: z.literal('beam').describe('The reference against the survivors of a beam search'),
    beamSize: z.int().min(1).default(16).describe('Prefixes kept after each frame'),
    window: z.int().min(1).default(8).describe('Frames in a search'),
    transitionScale: z
      .number()
      .min(0)
      .default(1)
      .describe('Multiplies the HMM’s log transition probabilities'),
    smoothing: latticeScales.smoothing,
  }),
])
export type CriterionConfig = z.output<typeof CriterionConfig>
export type CriterionKind = CriterionConfig['kind']
export type CriterionOfKind<Kind extends CriterionKind> = Extract<CriterionConfig, { kind: Kind }>
export type LatticeCriterionConfig = CriterionOfKind<'mmi' | 'boosted-mmi' | 'smbr'>

/** What can be plotted of an utterance's record. */
export type CriterionFigure = 'dengamma' | 'objective' | 'errors' | 'dropped'

export interface CriterionFacts {
  readonly title: string
  /** What the network's classes are: HMM states, learnt from frame labels, or tokens and a blank. */
  readonly classes: 'states' | 'tokens'
  /** The HMMs that it searches: none, those that the frame labels belong to, or a set that the job builds for the stage. */
  readonly hmms: 'none' | 'of-labels' | 'own'
  /** Whether each utterance needs a lattice of rivals. */
  readonly lattices: boolean
  /** Whether it cannot train on shuffled frames or parts of utterances. */
  readonly wholeUtterances: boolean
  /** Where class priors come from: the frame labels, or the best paths of the epoch before. With none, they are even. */
  readonly priors: 'labels' | 'paths' | 'none'
  /**
   * What an objective measures: the reference's log probability, which is at most 0; its log score less its rivals'; or
   * the expected number of right frames.
   */
  readonly objective: 'log-probability' | 'log-ratio' | 'right-frames'
  /** The first is shown unless the user chooses. */
  readonly figures: readonly CriterionFigure[]
  /** Where the tuning of the decoder starts. */
  readonly decoding: DecodingWeights
}

const overHmms = {
  classes: 'states',
  hmms: 'of-labels',
  wholeUtterances: true,
  priors: 'labels',
  objective: 'log-ratio',
  // Training has fitted the scores to whole priors.
  decoding: { lmWeight: 6, wordPenalty: 0, priorScale: 1 },
} as const
const overLattices = {
  ...overHmms,
  lattices: true,
  figures: ['dengamma', 'objective', 'errors', 'dropped'],
} as const

export const criterionFacts: Readonly<Record<CriterionKind, CriterionFacts>> = {
  'cross-entropy': {
    title: 'Cross entropy',
    classes: 'states',
    hmms: 'none',
    lattices: false,
    wholeUtterances: false,
    priors: 'labels',
    objective: 'log-probability',
    figures: ['objective', 'errors'],
    decoding: { lmWeight: 6, wordPenalty: 0, priorScale: 0.5 },
  },
  ctc: {
    title: 'CTC',
    classes: 'tokens',
    hmms: 'none',
    lattices: false,
    wholeUtterances: true,
    priors: 'paths',
    objective: 'log-probability',
    figures: ['objective', 'errors'],
    // Without priors the blank is so cheap that a search with a lexicon drops words.
    decoding: { lmWeight: 1, wordPenalty: 0, priorScale: 0.5 },
  },
  mmi: { ...overLattices, title: 'MMI' },
  'boosted-mmi': { ...overLattices, title: 'Boosted MMI' },
  smbr: {
    ...overLattices,
    title: 'sMBR',
    objective: 'right-frames',
    figures: ['dengamma', 'objective', 'errors'],
  },
  'lf-mmi': {
    ...overHmms,
    title: 'Lattice-free MMI',
    hmms: 'own',
    lattices: false,
    priors: 'none',
    figures: ['objective', 'dengamma'],
    decoding: { lmWeight: 1, wordPenalty: 0, priorScale: 0 },
  },
  beam: { ...overHmms, title: 'Cross entropy over beam', lattices: false, figures: ['objective', 'errors'] },
}

export function factsOf({ kind }: Pick<CriterionConfig, 'kind'>): CriterionFacts {
  return criterionFacts[kind]
}

export function usesLattices(criterion: CriterionConfig): criterion is LatticeCriterionConfig {
  return factsOf(criterion).lattices
}
