// Reads a job's whole corpus as training would, and reports what training would skip or refuse.
import { type Device, openDevice } from '../../backend/device.ts'
import { surveyCorpus } from '../../corpus/corpus.ts'
import { prepareSets } from '../../corpus/prepared/sets.ts'
import { describeUnlisted, unlistedWordsIn } from '../../corpus/prepared/unlisted-words.ts'
import { heldOutRequest } from '../../corpus/requests.ts'
import { quoted } from '../../formats/io/text.ts'
import { InputError, isUserError } from '../../schema/errors.ts'
import type { CorpusCheck, CorpusProblem } from '../../schema/job/corpus.ts'
import { factsOf } from '../../schema/job/criterion.ts'
import type { Job } from '../../schema/job/job.ts'
import { countOf } from '../../schema/quantities.ts'
import type { PreparedSets } from '../../stages/prepare-stage.ts'
import { previewSignature, previewStage, type StagePreview } from '../../stages/preview-stage.ts'
import { requireStartable } from '../../stages/startable.ts'
import { readLexicon } from '../../text/lexicon.ts'
import { readSet, type SetFindings } from './read-set.ts'

export interface CheckOptions {
  /** Called with what is being done and the share of it that is. It may throw, to stop the check. */
  readonly onProgress?: (activity: string, share: number) => void
}

const heldOutNote = 'Held-out set: '
const nothingRead: SetFindings = { utterances: 0, frames: 0, skipped: [], partlySkipped: [] }

class Checker {
  readonly notes = new Set<string>()
  readonly errors = new Set<string>()
  unlistedWords: CorpusCheck['unlistedWords'] = []

  constructor(
    private readonly job: Job,
    private readonly onProgress: NonNullable<CheckOptions['onProgress']>,
  ) {}

  /** Undefined if `work` met something that stops the job. */
  async attempt<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work()
    } catch (error) {
      if (!isUserError(error)) throw error
      this.errors.add(error.message)
      return undefined
    }
  }

  async prepare(): Promise<PreparedSets> {
    const { job } = this
    this.onProgress('Checking the job', 0)
    await requireStartable(job)
    const sets = await prepareSets(job, {
      threads: job.threads,
      onProgress: (set, share) =>
        this.onProgress(`Computing ${set === 'dev' ? 'held-out ' : ''}features`, share),
    })
    for (const note of sets.train?.notes ?? []) this.notes.add(note)
    for (const note of sets.dev?.notes ?? []) this.notes.add(heldOutNote + note)
    if (sets.train && job.corpus.lexicon) {
      this.onProgress('Looking up the words', 0)
      const unlisted = unlistedWordsIn(sets.train, readLexicon(job.corpus.lexicon))
      if (unlisted.length > 0) this.notes.add(describeUnlisted(unlisted, 'listed with this check'))
      this.unlistedWords = unlisted.map((word) => ({ ...word, phones: word.phones.join(' ') }))
    }
    return sets
  }

  /** What was read of the training set counts even if the stage is then refused. */
  async readStage(index: number, sets: PreparedSets, device: Device): Promise<SetFindings> {
    const { name, criterion, model = this.job.model } = this.job.stages[index]
    if (model.kind === 'module' && factsOf(criterion).classes === 'tokens')
      this.notes.add('The model’s module was not run, so CTC targets were checked as if it did not subsample')
    let findings = nothingRead
    const look = (preview: StagePreview): void => {
      const { corpus } = preview
      const onProgress = (share: number): void => this.onProgress(`Reading for stage ${name}`, share)
      findings = readSet({ ...preview, leftOut: preview.leftOut.train }, criterion, onProgress)
      for (const note of corpus.notes) this.notes.add(note)
      this.noteCopies(findings)
      if (findings.refusal) throw new InputError(findings.refusal)
      corpus.readStatisticsFiles()
      this.readHeldOut(index, preview)
    }
    await this.attempt(() => previewStage(this.job, index, sets, device, look))
    return findings
  }

  private noteCopies({ partlySkipped }: SetFindings): void {
    const first = partlySkipped.at(0)
    if (!first) return
    this.notes.add(
      `${countOf(partlySkipped.length, 'utterance')} cannot be used at every speed. A copy of ${quoted(first.key)} ${first.reason}.`,
    )
  }

  private readHeldOut(index: number, { corpus, leftOut }: StagePreview): void {
    const request = heldOutRequest(corpus)
    if (!request) return
    let heldOut: ReturnType<typeof surveyCorpus> | undefined
    try {
      heldOut = surveyCorpus(request)
      const onProgress = (share: number): void => this.onProgress('Reading the held-out set', share)
      const { skipped, refusal } = readSet(
        { ...heldOut, leftOut: leftOut.dev },
        this.job.stages[index].criterion,
        onProgress,
      )
      if (refusal) throw new InputError(refusal)
      for (const { key, reason } of skipped) this.notes.add(`${heldOutNote}${key} ${reason}`)
    } catch (error) {
      throw isUserError(error) ? new InputError(heldOutNote + error.message) : error
    } finally {
      heldOut?.corpus.close()
    }
  }
}

function problemsOf({ stages }: Job, byStage: readonly SetFindings[]): CorpusProblem[] {
  const problems = new Map<string, CorpusProblem>()
  byStage.forEach(({ skipped }, stage) => {
    for (const { key, frames, reason } of skipped) {
      const identity = JSON.stringify([key, reason])
      const problem = problems.get(identity) ?? { key, frames, reason, stages: [] }
      problem.stages.push(stages[stage].name)
      problems.set(identity, problem)
    }
  })
  return [...problems.values()]
}

/** Never runs a model's module, and changes no file of the corpus. The features that it computes stay in the cache. */
export async function checkCorpus(
  job: Job,
  { onProgress = () => {} }: CheckOptions = {},
): Promise<CorpusCheck> {
  const checker = new Checker(job, onProgress)
  const sets = await checker.attempt(() => checker.prepare())
  const readings = new Map<string, SetFindings>()
  const byStage: SetFindings[] = []
  const device = openDevice({ device: 'cpu', threads: 1 })
  try {
    for (const index of job.stages.keys()) {
      const signature = previewSignature(job, index)
      if (sets && !readings.has(signature))
        readings.set(signature, await checker.readStage(index, sets, device))
      byStage.push(readings.get(signature) ?? nothingRead)
    }
  } finally {
    device.close()
  }
  return {
    utterances: Math.max(...byStage.map(({ utterances, skipped }) => utterances + skipped.length)),
    stages: byStage.map(({ utterances, frames }, index) => ({
      name: job.stages[index].name,
      utterances,
      frames,
    })),
    problems: problemsOf(job, byStage),
    unlistedWords: checker.unlistedWords,
    notes: [...checker.notes],
    errors: [...checker.errors],
  }
}
