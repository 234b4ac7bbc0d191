// Applies a criterion to scores from any toolkit, and keeps the result as a folder that the window can open.
import path from 'node:path'
import type { Device } from '../../backend/device.ts'
import { scoreAlone, type UtteranceScore } from '../../criteria/score-alone.ts'
import { unusableScores } from '../../criteria/sequence-criterion.ts'
import { keyOfFile, safeFileName } from '../../formats/io/paths.ts'
import { writeNpy } from '../../formats/npy.ts'
import { requireHmm } from '../../corpus/lattices/source.ts'
import { RunWriter } from '../../runs/run-writer.ts'
import { scoresStage, writeStoredScores } from '../../runs/stored-scores.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'
import { type CriterionConfig, factsOf } from '../../schema/job/criterion.ts'
import { InputError } from '../../schema/errors.ts'
import { Job } from '../../schema/job/job.ts'
import { decodePath, type Outcome } from '../../schema/outcome.ts'
import { StoredScores } from '../../schema/run/stored-scores.ts'
import { criterionOf, logPriorsFor } from '../../criteria/stage-criterion.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'
import { checkOutputs, protectInputs, unguarded } from '../../formats/io/guard.ts'
import { workOutBlank } from './blank.ts'
import { type CtcReading, type CtcTargets, openCtcTargets } from './ctc-dumps.ts'
import { openDumpedSource } from './dumped-source.ts'
import { Dumps } from './dumps.ts'
import { audioFinder, workOutClock } from './recordings.ts'
import { ctcCriterion } from '../../criteria/ctc/operation.ts'
import { isRunFolder, runFile } from '../../runs/run-folder.ts'

export interface ScoreRequest extends Partial<StoredScores> {
  /** `features` names the scores. CTC takes `transcripts` and `tokens`; the others what they do in a job. */
  readonly corpus: CorpusConfig
  readonly criterion: CriterionConfig
  /** The folder to write. */
  readonly out?: string
  /** Of the run. Default: that of the scores' file. */
  readonly name?: string
  /** Gets the share done. It may throw, to stop the work. */
  readonly onProgress?: (share: number) => void
  readonly notes?: readonly string[]
  /** Utterances that never got as far as having scores. */
  readonly leftOut?: readonly ScoredFile[]
}

export type ScoredFile = Outcome & {
  readonly key: string
  readonly frames: number
  /** Of a lattice or a denominator graph. */
  readonly logTotal?: number
}

export interface ScoreReport {
  readonly results: readonly ScoredFile[]
  /** What was worked out from the input, and what looks wrong in it. */
  readonly notes: readonly string[]
}

/** Utterances that are enough to tell the blank by. */
const blankSample = 8
/** The keys of a corpus that name files. */
const pathKeys = [
  'features',
  'transcripts',
  'tokens',
  'lexicon',
  'priors',
  'labels',
  'lattices',
  'states',
  'tying',
  'transitions',
  'kaldiModel',
  'kaldiPhones',
  'kaldiWords',
] as const

const runFiles = ['status', 'records', 'steps', 'epochs'] as const

const arrayFile = (folder: string, key: string, kind: string): string =>
  path.join(folder, `${safeFileName(key)}.${kind}.npy`)

function writeArrays(folder: string, key: string, { outcome, gamma, labels }: UtteranceScore): void {
  if (gamma)
    writeNpy(arrayFile(folder, key, 'gamma'), {
      shape: [gamma.rows, gamma.cols],
      data: Float32Array.from(gamma.data),
    })
  if (outcome.status === 'skipped') return
  const states = labels ?? decodePath(outcome.path ?? [])
  writeNpy(arrayFile(folder, key, 'path'), { shape: [states.length], data: states })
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

function settleBlank(
  device: Device,
  dumps: Dumps,
  targets: CtcTargets,
  asked?: number,
): { ctc: CtcReading; notes: string[] } {
  const { presumedBlank, isBlankSure } = targets
  if (asked === undefined && presumedBlank !== undefined && isBlankSure)
    return { ctc: targets.withBlank(presumedBlank), notes: [] }
  const every = Math.ceil(dumps.listed.length / blankSample)
  const sample = dumps.listed.flatMap(({ key }, at) => {
    const scores = at % every === 0 ? dumps.load(key) : undefined
    return scores && 'rows' in scores ? { key, scores } : []
  })
  const { blank, notes } = workOutBlank({
    classes: dumps.classes,
    asked,
    presumed: presumedBlank,
    isUnlisted: targets.isBlankUnlisted,
    sample: sample.map(({ scores }) => scores),
    lossesWith(candidate) {
      const reading = targets.withBlank(candidate)
      return sample.map(({ key, scores }) => {
        const { supervision } = reading.targetsOf(key, scores)
        if ('reason' in supervision || supervision.target?.labels.includes(candidate)) return Infinity
        const { outcome } = scoreAlone(device, ctcCriterion({ blank: candidate }), scores, supervision)
        return outcome.status === 'scored' ? -outcome.objective : Infinity
      })
    },
  })
  return { ctc: targets.withBlank(blank), notes }
}

/** The settings as the folder keeps them. Paths are absolute, but for the files inside it, so that it can be moved. */
function jobOf({ corpus, name }: ScoreRequest, criterion: CriterionConfig, out: string): Job {
  const kept = (key: (typeof pathKeys)[number], file: string): string => {
    const relative = path.relative(out, file)
    const isInside =
      (key === 'features' || key === 'tokens') && /^[^.]/.test(relative) && !path.isAbsolute(relative)
    return isInside ? relative : path.resolve(file)
  }
  const paths = pathKeys.flatMap((key) =>
    corpus[key] === undefined ? [] : [[key, kept(key, corpus[key])] as const],
  )
  return Job.parse({
    name: name ?? (keyOfFile(corpus.features ?? '') || scoresStage),
    corpus: { ...corpus, ...Object.fromEntries(paths) },
    stages: [{ name: scoresStage, criterion, epochs: 1 }],
  })
}

export function scoreFiles(device: Device, request: ScoreRequest): ScoreReport {
  const started = performance.now()
  const { corpus, out, leftOut = [] } = request
  const dumps = new Dumps(corpus.features ?? '', request.values)
  const notes = [...(request.notes ?? [])]
  if (dumps.values === 'probabilities' && !request.values)
    notes.push('The scores are probabilities, so their logs are taken. --values sets this.')
  let { criterion: config } = request
  const warnings: string[] = []
  let ctc: CtcReading | undefined
  if (factsOf(config).classes === 'tokens') {
    const settled = settleBlank(
      device,
      dumps,
      openCtcTargets(dumps, corpus, request),
      'blank' in config ? config.blank : undefined,
    )
    ctc = settled.ctc
    // A note on the user's own choice of blank can only be that it is wrong.
    if ('blank' in config && config.blank !== undefined) warnings.push(...settled.notes)
    config = Object.assign({}, config, { blank: ctc.blank })
    notes.push(...settled.notes)
  }
  // Sound and time matter only to the window.
  const audio = out !== undefined && request.audio ? path.resolve(request.audio) : undefined
  const timing = workOutClock(dumps.listed, audioFinder(audio, dumps.listed, true), request.frameSeconds)
  if (out !== undefined) notes.push(...timing.notes)
  const frameSeconds = timing.clock.shiftSeconds
  const source = openDumpedSource({
    dumps,
    corpus,
    criterion: config,
    ctc,
    graphs: request.graphs,
    audioOf: () => undefined,
    frameSeconds,
  })
  let writer: RunWriter | undefined
  try {
    const criterion = criterionOf(config, {
      subsampling: 1,
      blank: source.blank,
      hmm: () => source.corpus?.hmm ?? requireHmm(corpus),
      logPriors: source.priors && logPriorsFor(config, source.priors),
    })
    if (out !== undefined) {
      const graphs = request.graphs && {
        numerator: path.resolve(request.graphs.numerator),
        denominator: path.resolve(request.graphs.denominator),
      }
      protectInputs(pathKeys.flatMap((key) => corpus[key] ?? []))
      checkOutputs(
        dumps.listed.flatMap(({ key }) => ['gamma', 'path'].map((kind) => arrayFile(out, key, kind))),
      )
      if (!isRunFolder(out)) checkOutputs(runFiles.map((name) => runFile(out, name)))
      writer = unguarded(() => RunWriter.create(out, jobOf(request, config, out), 'scores'))
      unguarded(() =>
        writeStoredScores(
          out,
          StoredScores.parse({ ...request, graphs, audio, values: dumps.values, warnings, frameSeconds }),
        ),
      )
      for (const note of notes) writer.note(note)
    }
    const results = dumps.listed.map(({ key, frames }, done): ScoredFile => {
      request.onProgress?.(done / dumps.listed.length)
      const { scores, supervision } = source.load(key)
      if ('reason' in supervision) return { key, frames, ...supervision }
      if (!scores) return { key, frames, ...unusableScores }
      const score = scoreAlone(device, criterion, scores, supervision)
      if (out !== undefined) writeArrays(out, key, score)
      const logTotal = score.outcome.status === 'scored' ? score.logTotal : undefined
      return { key, frames: scores.rows, logTotal, ...score.outcome }
    })
    checkWorthwhile(results, request)
    results.push(...leftOut)
    unguarded(() => writer && record(writer, results, (performance.now() - started) / 1000))
    return { results, notes }
  } catch (error) {
    unguarded(() => writer?.fail((error as Error).message))
    throw error
  } finally {
    source.close()
  }
}
