// Where an utterance's scores come from: a checkpoint's model, or a file.
import type { Device } from '../backend/device.ts'
import { readPreparedFeatures } from '../corpus/prepared/feature-index.ts'
import type { Matrix } from '../formats/matrix.ts'
import { type Corpus, surveyCorpus } from '../corpus/corpus.ts'
import { corpusRequestOf } from '../criteria/stage-criterion.ts'
import { listCheckpoints } from '../runs/run-folder.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import type { AudioSource } from '../schema/view/evidence.ts'
import { framesPerSecond } from '../schema/job/features.ts'
import type { Job } from '../schema/job/job.ts'
import { Network } from '../acoustic/network.ts'
import { findCheckpoint, priorsIn } from '../stages/trained-model.ts'
import { isSkipped, type Material, materialOf } from './utterance-material.ts'
import { minibatchOf } from '../batching/whole-minibatch.ts'
import { openStoredRun } from './scores/stored-run.ts'

export interface Subject extends Material {
  readonly features?: Matrix
  readonly scores?: Matrix
  readonly step?: number
  /** Probabilities; absent if the scores already allow for them. */
  readonly priors?: Float64Array
  readonly audio?: AudioSource
  readonly featureSeconds: number
}

/** One stage of a run, open. */
export interface SubjectSource {
  readonly classNames: readonly string[]
  readonly blank?: number
  readonly subsampling: number
  readonly corpus?: Corpus
  subject(key: string, step?: number): Subject
  close(): void
}

export function openStoredSubjects(folder: string, _job: Job): SubjectSource {
  const run = openStoredRun(folder)
  return {
    ...run,
    subsampling: 1,
    subject: (key) => ({ ...run.load(key), priors: run.priors, featureSeconds: run.clock.shiftSeconds }),
    close: () => run.close(),
  }
}

export async function openTrainedSubjects(
  folder: string,
  job: Job,
  stageIndex: number,
  device: Device,
  trustModule?: string,
): Promise<SubjectSource> {
  const stage = job.stages[stageIndex]
  const setup = readStageSetup(folder, stage.name)
  const network = await Network.build(device, setup, { precision: job.precision, trustModule })
  const { subsampling } = network.model
  const request = corpusRequestOf({ corpus: setup.corpus, reader: job.reader }, stage, subsampling)
  const { corpus } = surveyCorpus(request)
  /** Has the utterances that the stage skips. */
  let bare: Corpus | undefined
  const prepared = new Map(
    setup.preparedFeatures
      ? readPreparedFeatures(setup.preparedFeatures)?.utterances.map((each) => [each.key, each])
      : [],
  )
  let loaded: { step: number; priors: Float64Array } | undefined

  const loadWeights = (asked?: number): { step: number; priors: Float64Array } => {
    const step = asked ?? listCheckpoints(folder).findLast((entry) => entry.stage === stageIndex)?.step
    if (loaded && loaded.step === step) return loaded
    const checkpoint = findCheckpoint(folder, { stage: stage.name, step })
    network.restore(checkpoint.tensors)
    return (loaded = { step: checkpoint.state.step, priors: priorsIn(checkpoint) })
  }
  return {
    ...setup.outputs[0],
    subsampling,
    corpus,
    subject(key, step) {
      const weights = loadWeights(step)
      const material = materialOf(corpus, key)
      const source = isSkipped(material.supervision)
        ? (bare ??= surveyCorpus({ ...request, needs: 'nothing', wholeUtterances: false }).corpus)
        : corpus
      const features = source === corpus ? material.matrix : materialOf(source, key).matrix
      const recording = prepared.get(key)
      return {
        ...material,
        ...weights,
        words: material.words.length > 0 ? material.words : (recording?.words ?? []),
        features,
        scores: features && network.logitsOf(minibatchOf(source, [key], job.precision))[0],
        audio: recording && { file: recording.file, start: recording.start, end: recording.end },
        // A frame of a sped-up copy covers more of the recording.
        featureSeconds: (recording?.speed ?? 1) / framesPerSecond,
      }
    },
    close() {
      corpus.close()
      bare?.close()
      network.dispose()
    },
  }
}
