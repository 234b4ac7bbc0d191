// stages/<name>/hmm.json: the HMMs whose states a stage's classes are.
import { z } from 'zod'

export const hmmTopologies = ['three-state', 'chain'] as const
export type HmmTopologyKind = (typeof hmmTopologies)[number]

/** `chain` is lattice-free MMI's: one frame of a first class, then any number of a second, at a third of the rate. */
export const topologyFacts: Record<HmmTopologyKind, { states: number; subsampling: number }> = {
  'three-state': { states: 3, subsampling: 1 },
  chain: { states: 2, subsampling: 3 },
}

const mostPhones = 400
const Index = z.int().min(0)
const Probability = z.number().min(0).max(1)

/** A state of one phone, between any of `lefts` and any of `rights`. A list that is left out allows every neighbour. */
export const TiedState = z.object({
  name: z.string(),
  phone: Index,
  state: Index,
  lefts: z.array(Index).readonly().optional(),
  rights: z.array(Index).readonly().optional(),
})
export type TiedState = z.output<typeof TiedState>

export const HmmData = z.object({
  topology: z.enum(hmmTopologies),
  /** `word-internal` sees no phone beyond a word's edge. The others look into the next word. */
  context: z.enum(['word-internal', 'left-biphone', 'triphone']),
  /** Silence is the first. */
  phones: z.array(z.string()).min(1).max(mostPhones).readonly(),
  /** One for each class. A state in a context takes the last that fits it. */
  classes: z.array(TiedState).readonly(),
  /** For each phone, [states + 1, states + 1]. Rows: entry, then the states. Columns: the states, then exit. */
  transitions: z.array(z.array(Probability).readonly()).readonly(),
  /** Of a pause between two words, as seen in training. */
  pauseProbability: Probability.optional(),
  /** A word in folded case, its phones joined by spaces, and how often it was said so. Only for words with a choice. */
  pronunciations: z
    .array(z.tuple([z.string(), z.string(), Index]))
    .readonly()
    .optional(),
})
export type HmmData = z.output<typeof HmmData>
