// Reads a job's whole corpus as training would, and reports what training would skip or refuse.
import { prepareSets } from '../../corpus/prepared/sets.ts'
import { type Corpus, surveyCorpus } from '../../corpus/corpus.ts'
import { whyTooFewAreLeft } from '../../corpus/skipped-share.ts'
import type { CorpusRequest, SkippedUtterance } from '../../corpus/corpus-types.ts'
import { heldOutRequest } from '../../corpus/requests.ts'
import type { CorpusCheck, CorpusConfig, CorpusProblem } from '../../schema/job/corpus.ts'
import { isUserError } from '../../schema/errors.ts'
import type { Job } from '../../schema/job/job.ts'
import { outputSubsampling } from '../../schema/job/model.ts'
import type { StageConfig } from '../../schema/job/stage.ts'
import { corpusRequestOf } from '../../criteria/stage-criterion.ts'
import { definitionOf } from '../../criteria/table.ts'

export interface CheckOptions {
  /** Called with what is being read and the share of it that is done. It may throw, to stop the check. */
  readonly onProgress?: (activity: string, share: number) => void
}

/** What one reading of the corpus found. Stages that need the same share one. */
interface Findings {
  usable: { utterances: number; frames: number }
  readonly skipped: SkippedUtterance[]
  readonly notes: string[]
  readonly errors: string[]
}

const heldOutNote = 'Held-out set: '

/** Never runs a model's module, and changes no file of the corpus. */
export async function checkCorpus(job: Job, { onProgress }: CheckOptions = {}): Promise<CorpusCheck> {
  const recordings = noFindings()
  const corpus = await withFeaturesOfRecordings(job, recordings, onProgress).catch((error: unknown) => {
    if (!isUserError(error)) throw error
    recordings.errors.push(error.message)
    return undefined
  })
  const readings = new Map<string, Findings>()
  const byStage = job.stages.map((stage) => {
    if (!corpus) return recordings
    const request = requestOf({ ...job, corpus }, stage)
    const signature = JSON.stringify([request, stage.criterion])
    const known = readings.get(signature)
    const findings =
      known ?? readCorpus(request, stage, recordings, (share) => onProgress?.(stage.name, share))
    readings.set(signature, findings)
    return findings
  })
  return summarize(job, byStage)
}

function noFindings(): Findings {
  return { usable: { utterances: 0, frames: 0 }, skipped: [], notes: [], errors: [] }
}

function attempt<Result>({ errors }: Findings, work: () => Result, prefix = ''): Result | undefined {
  try {
    return work()
  } catch (error) {
    if (!isUserError(error)) throw error
    errors.push(prefix + error.message)
    return undefined
  }
}

async function withFeaturesOfRecordings(
  job: Job,
  findings: Findings,
  onProgress: CheckOptions['onProgress'],
): Promise<CorpusConfig> {
  const { train, dev } = await prepareSets(job, {
    threads: job.threads,
    onProgress: (set, share) => onProgress?.(`${set === 'dev' ? 'held-out' : 'training'} recordings`, share),
  })
  let { corpus } = job
  if (train) {
    const { features, transcripts, skipped, notes } = train
    corpus = { ...corpus, features, transcripts }
    for (const one of skipped) findings.skipped.push(one)
    findings.notes.push(...notes)
  }
  if (dev) {
    const { features, transcripts, skipped } = dev
    corpus = { ...corpus, devFeatures: features, devTranscripts: transcripts }
    for (const { key, reason } of skipped) findings.notes.push(`${heldOutNote}${key}: ${reason}`)
  }
  return corpus
}

function requestOf(job: Job, stage: StageConfig): CorpusRequest {
  const request = corpusRequestOf(job, stage, outputSubsampling(stage.model ?? job.model))
  const { train, labels, labelFiles } = job.corpus
  // A job that starts from recordings makes its own alignments and lattices, from the transcripts' phones.
  const alignsItself = train && !labels && !labelFiles && stage.criterion.kind !== 'ctc'
  if (!alignsItself) return request
  return {
    ...request,
    needs: 'ctc-transcripts',
    corpus: { ...job.corpus, targetUnit: 'phones', tokens: undefined },
  }
}

function readCorpus(
  request: CorpusRequest,
  stage: StageConfig,
  before: Findings,
  onProgress: (share: number) => void,
): Findings {
  const findings = structuredClone(before)
  attempt(findings, () => {
    const { corpus, unreadable } = surveyCorpus(request)
    try {
      const skipped = loadAll(corpus, stage, onProgress)
      const lost = new Set(skipped.map(({ key }) => key))
      const usable = corpus.utterances.filter(({ key }) => !lost.has(key))
      findings.usable = {
        utterances: usable.length,
        frames: usable.reduce((sum, { frames }) => sum + frames, 0),
      }
      for (const one of skipped) findings.skipped.push(one)
      findings.notes.push(...corpus.notes)
      const refusal = unreadable.at(0) ?? whyTooFewAreLeft(corpus, findings.skipped)
      if (refusal) findings.errors.push(refusal)
      else checkSideFiles(corpus, stage, findings)
    } finally {
      corpus.close()
    }
  })
  return findings
}

/** All that is skipped, before loading or after. */
function loadAll(
  corpus: Corpus,
  { criterion }: StageConfig,
  onProgress?: (share: number) => void,
): SkippedUtterance[] {
  const { loader, utterances } = corpus
  const whyNoPath = definitionOf(criterion).pathCheck?.(criterion, corpus)
  const skipped = [...corpus.skipped]
  utterances.forEach((utterance, index) => {
    const loaded = loader.load(index)
    const supervised = 'reason' in loaded ? loaded : loader.supervise(loaded)
    const reason = 'reason' in supervised ? supervised.reason : whyNoPath?.(supervised)
    if (reason !== undefined) skipped.push({ ...utterance, reason })
    onProgress?.((index + 1) / utterances.length)
  })
  return skipped
}

/** The statistics files, and the held-out set. */
function checkSideFiles(corpus: Corpus, stage: StageConfig, findings: Findings): void {
  attempt(findings, () => corpus.readStatisticsFiles())
  const request = heldOutRequest(corpus)
  const checkHeldOut = (): void => {
    if (!request) return
    const { corpus: heldOut, unreadable } = surveyCorpus(request)
    try {
      const skipped = loadAll(heldOut, stage)
      const refusal = unreadable.at(0) ?? whyTooFewAreLeft(heldOut, skipped)
      if (refusal) findings.errors.push(heldOutNote + refusal)
      else for (const { key, reason } of skipped) findings.notes.push(`${heldOutNote}${key} ${reason}`)
    } finally {
      heldOut.close()
    }
  }
  attempt(findings, checkHeldOut, heldOutNote)
}

function summarize(job: Job, byStage: readonly Findings[]): CorpusCheck {
  const problems = new Map<string, CorpusProblem>()
  byStage.forEach(({ skipped }, stage) => {
    for (const one of skipped) {
      const identity = JSON.stringify([one.key, one.reason])
      const problem = problems.get(identity) ?? { ...one, stages: [] }
      problem.stages.push(job.stages[stage].name)
      problems.set(identity, problem)
    }
  })
  const notes = new Set(byStage.flatMap((findings) => findings.notes))
  if (
    job.stages.some(({ criterion, model = job.model }) => criterion.kind === 'ctc' && model.kind === 'module')
  ) {
    notes.add('The model’s module was not run, so CTC targets were checked as if it did not subsample')
  }
  return {
    utterances: Math.max(...byStage.map(({ usable, skipped }) => usable.utterances + skipped.length)),
    stages: byStage.map(({ usable }, stage) => ({ name: job.stages[stage].name, ...usable })),
    problems: [...problems.values()],
    notes: [...notes],
    errors: [...new Set(byStage.flatMap(({ errors }) => errors))],
  }
}
