import type { CorpusConfig } from '../schema/job/corpus.ts'
import type { Corpus } from './corpus.ts'
import type { CorpusRequest } from './corpus-types.ts'

/**
 * The held-out twin of a training corpus, with its classes; null if there is no `devFeatures`.
 * Without `devLattices` it falls back from lattices to frame labels.
 */
export function heldOutRequest({ request, labelStreams }: Corpus): CorpusRequest | null {
  const { corpus, needs } = request
  if (!corpus.devFeatures) return null
  // One file often covers both sets, so what is not given for the held-out set is looked up in the training set's.
  const labelsOf = (keys: Pick<CorpusConfig, 'devLabels'>): Pick<CorpusConfig, 'labels' | 'labelFiles'> =>
    keys.devLabels ? { labels: keys.devLabels, labelFiles: undefined } : {}
  return {
    ...request,
    set: 'dev',
    labelStreams,
    needs: needs === 'lattices' && !corpus.devLattices ? 'frame-labels' : needs,
    corpus: {
      ...corpus,
      ...labelsOf(corpus),
      features: corpus.devFeatures,
      transcripts: corpus.devTranscripts ?? corpus.transcripts,
      lattices: corpus.devLattices,
      extraInputs: corpus.extraInputs?.map((input) => ({
        ...input,
        features: input.devFeatures ?? input.features,
      })),
      extraLabels: corpus.extraLabels?.map((labels) => ({ ...labels, ...labelsOf(labels) })),
    },
  }
}
