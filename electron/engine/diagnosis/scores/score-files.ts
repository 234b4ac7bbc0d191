// Applies a criterion to scores from any toolkit, and keeps the result as a folder that the window can open.
import path from 'node:path'
import type { Device } from '../../backend/device.ts'
import { scoreAlone, type UtteranceScore } from '../../criteria/score-alone.ts'
import { unusableScores } from '../../criteria/sequence-criterion.ts'
import { openScoreSet } from './score-sets.ts'
import { isSkipped } from '../utterance-material.ts'
import { keyOfFile, safeFileName } from '../../formats/io/paths.ts'
import { writeNpy } from '../../formats/npy.ts'
import { requireHmm } from '../../corpus/lattices/source.ts'
import { RunWriter } from '../../runs/run-writer.ts'
import { scoresStage, writeStoredScores } from '../../runs/stored-scores.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'
import type { CriterionConfig } from '../../schema/job/criterion.ts'
import { InputError } from '../../schema/errors.ts'
import { Job } from '../../schema/job/job.ts'
import { decodePath, type Outcome } from '../../schema/outcome.ts'
import { StoredScores } from '../../schema/run/stored-scores.ts'
import { criterionOf, logPriorsFor } from '../../criteria/stage-criterion.ts'
import { resolveJobPaths } from '../../jobs/job-paths.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'

export interface ScoreRequest extends Partial<StoredScores> {
  /** `features` names the scores. CTC takes `transcripts` and `tokens`; the others what they do in a job. */
  readonly corpus: CorpusConfig
  readonly criterion: CriterionConfig
  /** The folder to write. */
  readonly out?: string
}

export type ScoredFile = Outcome & {
  readonly key: string
  readonly frames: number
  /** Lattices only. */
  readonly logTotal?: number
}

function writeArrays(folder: string, key: string, { outcome, gamma, labels }: UtteranceScore): void {
  const fileOf = (kind: string): string => path.join(folder, `${safeFileName(key)}.${kind}.npy`)
  if (gamma)
    writeNpy(fileOf('gamma'), { shape: [gamma.rows, gamma.cols], data: Float32Array.from(gamma.data) })
  if (outcome.status === 'skipped') return
  const states = labels ?? decodePath(outcome.path ?? [])
  writeNpy(fileOf('path'), { shape: [states.length], data: states })
}

/** What is a reason to skip one utterance of many is an error when it is all there is. */
function checkWorthwhile(results: readonly ScoredFile[], { corpus, labels }: ScoreRequest): void {
  const allFor = (kind: SkipCause['kind']): boolean =>
    results.every((result) => result.status === 'skipped' && result.cause?.kind === kind)
  if (labels && (allFor('scoresNotFinite') || results[0].frames === 0)) {
    throw new InputError(
      'the scores are empty, or hold NaN, +infinity, or a frame that is all -infinity. Give finite logits.',
      { file: corpus.features ?? '' },
    )
  }
  if (allFor('noUnitMarks')) {
    throw new InputError(
      'does not mark phones with units of the tying file, in a fifth field. Add the marks, or do not realign.',
      { file: corpus.labels ?? '' },
    )
  }
}

function record(writer: RunWriter, results: readonly ScoredFile[], seconds: number): void {
  const moment = { stage: scoresStage, epoch: 1 }
  let [objective, frames, skipped] = [0, 0, 0]
  results.forEach((result, index) => {
    writer.record({ ...moment, step: index + 1, ...result })
    if (result.status === 'skipped') return void skipped++
    objective += result.objective
    frames += result.frames
  })
  if (frames > 0)
    writer.epoch({ ...moment, step: results.length, objective: objective / frames, frames, seconds, skipped })
  writer.close({
    ...moment,
    step: results.length,
    state: 'finished',
    activity: 'Scored',
    activityProgress: 1,
    progress: 1,
  })
}

export function scoreFiles(device: Device, request: ScoreRequest): ScoredFile[] {
  const started = performance.now()
  const { criterion: config, out } = request
  const name = keyOfFile(request.corpus.features ?? '') || scoresStage
  const job = resolveJobPaths(
    Job.parse({
      name,
      corpus: request.corpus,
      stages: [{ name: scoresStage, criterion: config, epochs: 1 }],
    }),
  )
  const stored = StoredScores.parse({ ...request, audio: request.audio && path.resolve(request.audio) })
  const set = openScoreSet(request.corpus, config, stored)
  let writer: RunWriter | undefined
  try {
    const criterion = criterionOf(config, {
      subsampling: 1,
      blank: set.blank,
      hmm: () => set.corpus?.hmm ?? requireHmm(job.corpus),
      logPriors: set.priors && logPriorsFor(config, set.priors),
    })
    if (out !== undefined) {
      writer = RunWriter.create(out, job, 'scores')
      writeStoredScores(out, stored)
    }
    const results = set.utterances.map(({ key, frames }): ScoredFile => {
      const { matrix, supervision } = set.load(key)
      if (isSkipped(supervision) || !matrix)
        return { key, frames, ...(isSkipped(supervision) ? supervision : unusableScores) }
      const score = scoreAlone(device, criterion, matrix, supervision)
      if (out !== undefined) writeArrays(out, key, score)
      return {
        key,
        frames: matrix.rows,
        logTotal: score.outcome.status === 'scored' ? score.logTotal : undefined,
        ...score.outcome,
      }
    })
    checkWorthwhile(results, request)
    if (writer) record(writer, results, (performance.now() - started) / 1000)
    return results
  } catch (error) {
    writer?.fail((error as Error).message)
    throw error
  } finally {
    set.corpus?.close()
  }
}
