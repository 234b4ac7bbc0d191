import type { CorpusConfig } from '../schema/job/corpus.ts'
import { type CriterionConfig, usesLattices } from '../schema/job/criterion.ts'
import type { Job } from '../schema/job/job.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { Corpus } from './corpus.ts'
import type { CorpusNeeds, CorpusRequest } from './corpus-types.ts'

function needsOf(criterion: CriterionConfig, corpus: CorpusConfig): CorpusNeeds {
  if (criterion.kind !== 'ctc') return usesLattices(criterion) ? 'lattices' : 'frame-labels'
  const hasOnlyLabels = !corpus.transcripts && (corpus.labels ?? corpus.labelFiles) !== undefined
  return `ctc-${criterion.targets ?? (hasOnlyLabels ? 'frame-labels' : 'transcripts')}`
}

/** What a stage needs of a job's corpus. */
export function corpusRequestOf(
  { corpus, reader }: Pick<Job, 'corpus' | 'reader'>,
  { criterion, minibatch }: Pick<StageConfig, 'criterion' | 'minibatch'>,
  subsampling = 1,
): CorpusRequest {
  return {
    corpus,
    reader,
    needs: needsOf(criterion, corpus),
    subsampling,
    blank: criterion.kind === 'ctc' ? criterion.blank : undefined,
    wholeUtterances: minibatch.mode === 'utterances',
  }
}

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
