import { unigramModel } from '../../automata/language-model.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import type { WordLattice } from '../../formats/word-lattice.ts'
import { Decoder } from '../../recognition/decoding/decoder.ts'
import type { Session } from '../../runs/session/session.ts'
import type { LatticeCriterionConfig } from '../../schema/job/criterion.ts'
import type { Speller } from '../../text/speller.ts'
import type { AlignableSet } from './alignable.ts'

/** The model has been trained on these very utterances, so a beam a little wider than the lattice's finds its rivals. */
const search = { margin: 4, maxActive: 2000 }

/** Null where no path in the beam reaches the end. */
export type LatticeMaker = (scores: readonly FloatMatrix[]) => (WordLattice | null)[]

/**
 * For the lattices of `set`. A weak language model, a unigram of the training transcripts, lets in the rivals that the
 * acoustic model must learn to beat. Held-out words are added for the held-out lattices alone.
 */
export function latticeMaker(
  { job, device }: Session,
  { amf, lmf, wp }: LatticeCriterionConfig,
  speller: Speller,
  training: AlignableSet,
  set: AlignableSet,
): LatticeMaker {
  const said = training.originals.map(({ words }) => words)
  const vocabulary = new Set([...said, ...set.originals.map(({ words }) => words)].flat())
  const decoder = new Decoder(speller, unigramModel(vocabulary, said))
  const lmWeight = Math.max(0, lmf)
  const inLmUnits = amf / Math.max(1, lmWeight)
  const { latticeBeam } = job.hmm
  const beam = (latticeBeam + search.margin) * inLmUnits
  const settings = {
    lmWeight,
    wordPenalty: wp,
    beam,
    maxActive: Math.min(job.decoding.maxActive, search.maxActive),
    threads: device.threads,
  }
  return (scores) => decoder.lattices(scores, settings, latticeBeam * inLmUnits)
}
