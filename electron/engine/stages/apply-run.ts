// Uses a run's model on other recordings.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { type DeviceOptions, openDevice } from '../backend/device.ts'
import type { PreparedFeatures, PreparedUtterance } from '../corpus/prepared/feature-index.ts'
import { prepareFeatures } from '../corpus/prepared/prepare.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import { listCheckpoints, readJob } from '../runs/run-folder.ts'
import { readStageDecoding } from '../runs/stage-decoding.ts'
import { InputError } from '../schema/errors.ts'
import type { Job } from '../schema/job/job.ts'
import { skipped } from '../schema/outcome.ts'
import type { DecodingWeights, ErrorRate, UtteranceErrors } from '../schema/job/search.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import { align, type Alignment, transcriptGraph } from '../recognition/alignment/align.ts'
import { errorRate } from '../recognition/error-rate.ts'
import { withFixedWeights } from '../recognition/decoding/tuning.ts'
import { openTrainedModel, type TrainedModel } from './trained-model.ts'
import { Recognizer, type RecognizerOptions, usesOwnHmms } from '../recognition/recognizer.ts'
import { type ScoredUtterance, scoreInBatches } from '../acoustic/scoring.ts'

export interface RunUse extends DeviceOptions, Omit<RecognizerOptions, 'threads'> {
  readonly run: string
  /** A data folder. */
  readonly data: string
  /** Default: the stage that did best on the run's held-out data or, with none, the last. */
  readonly stage?: string
  readonly trustModule?: string
}

export interface UseReport {
  readonly stage: string
  readonly skipped: readonly SkippedUtterance[]
  readonly notes: readonly string[]
}

interface Opened {
  readonly model: TrainedModel
  readonly recognizer: Recognizer
  readonly threads: number
  /** Skipped utterances are added to it. */
  readonly report: UseReport & { readonly skipped: SkippedUtterance[] }
  readonly batches: AsyncIterable<(ScoredUtterance & { readonly source: PreparedUtterance })[]>
}

/** Of equals, the later. `isPreferred` narrows the choice if any stage that has begun passes it. */
function bestStage(run: string, isPreferred: (job: Job, stage: StageConfig) => boolean): string | undefined {
  const job = readJob(run)
  const begun = job.stages.slice(0, (listCheckpoints(run).at(-1)?.stage ?? -1) + 1)
  const preferred = begun.filter((stage) => isPreferred(job, stage))
  const rated = (preferred.length > 0 ? preferred : begun).map(({ name }) => ({
    name,
    wer: readStageDecoding(run, name)?.errorRate.wer ?? Infinity,
  }))
  return rated.findLast(({ wer }) => rated.every((other) => wer <= other.wer))?.name
}

function notesOn({ notes, utterances }: PreparedFeatures, { features }: Job): string[] {
  const hasNoSpeakers = utterances.every(({ speaker, sourceKey }) => speaker === sourceKey)
  if (features.normalizeBy !== 'speaker' || !hasNoSpeakers) return notes
  return [
    ...notes,
    'Each utterance was normalised alone. Speakers, from utt2spk or a subfolder each, give better results.',
  ]
}

async function withRun<Result>(
  use: RunUse,
  stage: string | undefined,
  work: (opened: Opened) => Promise<Result>,
): Promise<Result> {
  const device = openDevice(use)
  const out = fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-'))
  try {
    const model = await openTrainedModel(use.run, device, { stage, trustModule: use.trustModule })
    const { job, network } = model
    const { threads } = device
    const recognizer = new Recognizer(job, model.stage, model.setup, { ...use, threads })
    if (!job.corpus.train) {
      throw new InputError('was trained on ready-made features, so it cannot take recordings.', {
        file: use.run,
      })
    }
    const prepared = prepareFeatures({ data: use.data, config: { ...job.features, speeds: [1] }, out })
    const sources = new Map(prepared.utterances.map((utterance) => [utterance.key, utterance]))
    const batches = async function* (): Opened['batches'] {
      for await (const batch of scoreInBatches({
        network,
        corpus: { features: prepared.features },
        reader: job.reader,
      })) {
        yield batch.flatMap((scored) => {
          const source = sources.get(scored.key)
          return source ? { ...scored, source } : []
        })
      }
    }
    const report = {
      stage: model.stage.name,
      skipped: [...prepared.skipped],
      notes: [...device.notes, ...notesOn(prepared, job)],
    }
    return await work({ model, recognizer, threads, report, batches: batches() })
  } finally {
    fs.rmSync(out, { recursive: true, force: true })
    device.close()
  }
}

export interface Recognition extends UseReport {
  readonly weights: DecodingWeights
  readonly mergesHomophones: boolean
  readonly hypotheses: ReadonlyMap<string, string>
  /** Those that have a transcript. */
  readonly utterances: readonly UtteranceErrors[]
  readonly errorRate?: ErrorRate
}

/** Recognises a data folder, with the weights that were tuned for the stage unless `use` gives others. */
export function decodeWithRun(use: RunUse & Partial<DecodingWeights>): Promise<Recognition> {
  return withRun(
    use,
    use.stage ?? bestStage(use.run, () => true),
    async ({ model, recognizer, report, batches }) => {
      const tuned = readStageDecoding(use.run, report.stage)?.weights
      const weights = withFixedWeights(tuned ?? recognizer.defaultWeights, use)
      const hypotheses = new Map<string, string>()
      const utterances: UtteranceErrors[] = []
      for await (const batch of batches) {
        recognizer.recognize(batch, model, weights).forEach((hypothesis, index) => {
          const { sourceKey, words } = batch[index].source
          hypotheses.set(sourceKey, hypothesis.join(' '))
          if (words) utterances.push(recognizer.errorsOf(sourceKey, words, hypothesis))
        })
      }
      return {
        ...report,
        weights,
        mergesHomophones: recognizer.mergesHomophones,
        hypotheses,
        utterances,
        errorRate: utterances.length > 0 ? errorRate(utterances) : undefined,
      }
    },
  )
}

export interface AlignedRecording {
  readonly key: string
  readonly seconds: number
  readonly alignment: Alignment
  /** How many 10 ms frames one frame of the alignment lasts. */
  readonly subsampling: number
  readonly classNames: readonly string[]
  readonly blank?: number
}

/** Aligns a data folder to its transcripts. HMM stages are preferred, since CTC's spikes have no true durations. */
export function alignWithRun(
  use: RunUse,
  onAligned: (recording: AlignedRecording) => void,
): Promise<UseReport> {
  return withRun(
    use,
    use.stage ?? bestStage(use.run, usesOwnHmms),
    async ({ model, recognizer, threads, report, batches }) => {
      const { classNames, blank } = model.setup.outputs[0]
      const subsampling = blank === undefined ? 1 : model.network.model.subsampling
      const priorScale = blank === undefined ? 1 : recognizer.defaultWeights.priorScale
      for await (const batch of batches) {
        const requests = recognizer.scoresOf(batch, model, priorScale).flatMap((scores, index) => {
          const { source } = batch[index]
          const transcript = source.words
            ? transcriptGraph(recognizer.speller, source.words)
            : skipped({ kind: 'noTranscript' })
          if (transcript.status === 'built') return { source, transcript, scores }
          report.skipped.push({ key: source.sourceKey, reason: transcript.reason })
          return []
        })
        align(requests, threads).forEach((alignment, index) => {
          const { sourceKey: key, start, end } = requests[index].source
          if (alignment.status === 'skipped') report.skipped.push({ key, reason: alignment.reason })
          else onAligned({ key, seconds: end - start, alignment, subsampling, classNames, blank })
        })
      }
      return report
    },
  )
}
