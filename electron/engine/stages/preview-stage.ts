// Opens a stage as training will, as far as that can be done before the stages in front of it have trained.
import type { Device } from '../backend/device.ts'
import { type Corpus, surveyCorpus } from '../corpus/corpus.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import { corpusRequestOf } from '../criteria/stage-criterion.ts'
import type { Job } from '../schema/job/job.ts'
import type { SetName } from '../schema/utterance-id.ts'
import { openAlignable } from './hmm/alignable.ts'
import { requireTrainable } from './model-fit.ts'
import { usesOwnHmms } from './models/stage-model.ts'
import { openStage, openStageCorpus } from './open-stage.ts'
import { dataOfRecordings, type PreparedSets } from './prepare-stage.ts'

export interface StagePreview {
  /** Of a stage that makes its own alignments, it has no targets. */
  readonly corpus: Corpus
  /** Why feature files are damaged. */
  readonly unreadable: readonly string[]
  /** What the stage would leave out before it opens its corpus. */
  readonly leftOut: Readonly<Record<SetName, readonly SkippedUtterance[]>>
}

/** Stages that have the same signature have the same preview. */
export function previewSignature(job: Job, index: number): string {
  const stage = job.stages[index]
  const { criterion, minibatch, model } = stage
  return JSON.stringify([minibatch.mode, usesOwnHmms(job, stage) || [criterion, model]])
}

/** `look` may refuse the corpus. A model's module is not run. */
export async function previewStage(
  job: Job,
  index: number,
  sets: PreparedSets,
  device: Device,
  look: (preview: StagePreview) => void,
): Promise<void> {
  const stage = job.stages[index]
  const data = dataOfRecordings(job, sets)
  const aligns = usesOwnHmms(job, stage)
  const leftOutOf = (name: SetName, prepared = sets[name]): readonly SkippedUtterance[] =>
    prepared
      ? [...prepared.skipped, ...(aligns ? openAlignable(job, { name, prepared }).unalignable : [])]
      : []
  const leftOut = { train: leftOutOf('train'), dev: leftOutOf('dev') }
  const onCorpus = (corpus: Corpus, unreadable: readonly string[]): void =>
    look({ corpus, unreadable, leftOut })
  const request = { job, index, data, device, onCorpus }

  if (aligns) {
    const ofFeatures = { ...corpusRequestOf({ ...job, ...data }, stage), needs: 'nothing' } as const
    const { corpus, unreadable } = surveyCorpus(ofFeatures)
    try {
      onCorpus(corpus, unreadable)
    } finally {
      corpus.close()
    }
  } else if ((stage.model ?? job.model).kind === 'module') {
    const corpus = await openStageCorpus(request)
    corpus.close()
  } else {
    const opened = await openStage(request)
    try {
      requireTrainable(opened.model, stage)
      // Some settings are refused only beside the corpus's HMMs.
      opened.criterion()
    } finally {
      opened.close()
    }
  }
}
