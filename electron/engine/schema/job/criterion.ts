import { z } from 'zod'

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

export const criterionTitles: Readonly<Record<CriterionKind, string>> = {
  'cross-entropy': 'Cross entropy',
  ctc: 'CTC',
  mmi: 'MMI',
  'boosted-mmi': 'Boosted MMI',
  smbr: 'sMBR',
  beam: 'Cross entropy over beam',
}

export function usesLattices(criterion: CriterionConfig): criterion is LatticeCriterionConfig {
  return criterion.kind === 'mmi' || criterion.kind === 'boosted-mmi' || criterion.kind === 'smbr'
}
