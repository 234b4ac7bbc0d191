// Turns what a stage made of each utterance into the run's records.
import type { Corpus } from '../corpus/corpus.ts'
import type { SkippedUtterance, UtteranceInfo } from '../corpus/corpus-types.ts'
import { quoted } from '../formats/io/text.ts'
import type { RunSink } from '../runs/run-writer.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import { type Outcome, skipped } from '../schema/outcome.ts'
import type { CheckpointState } from '../schema/run/checkpoint.ts'
import type { Learner, Share } from './learner.ts'

export function listKeys(keys: readonly string[]): string {
  const shown = keys.slice(0, 8).map(quoted)
  return shown.join(', ') + (keys.length > shown.length ? ` and ${keys.length - shown.length} more` : '')
}

export class Recorder {
  /** As an example for a message. */
  lastSkipped: SkippedUtterance | undefined

  /** It counts skipped utterances in `state`, and best paths towards the learner's priors. */
  constructor(
    private readonly sink: RunSink,
    private readonly stage: StageConfig,
    private readonly state: CheckpointState,
    private readonly work: { readonly corpus: Corpus; readonly learner: Learner },
  ) {}

  get moment(): { stage: string; epoch: number; step: number } {
    return { stage: this.stage.name, epoch: this.state.progress.epoch, step: this.state.step }
  }

  leftOut(utterances: readonly SkippedUtterance[]): void {
    for (const { key, frames = 0, ...why } of utterances)
      this.record({ key, frames, status: 'skipped', ...why })
  }

  applied({ utterances, rows }: Share): void {
    const { tally } = this.work.learner
    for (const utterance of utterances) this.record(utterance)
    if (!rows || !tally) return
    const complete = tally.add(rows)
    if (this.stage.minibatch.mode === 'truncated')
      for (const utterance of complete) this.record(tally.take(utterance))
  }

  /** Returns whether the step's numbers were not finite, as against its utterances merely not fitting. */
  notApplied(shares: readonly Share[]): boolean {
    const utterances = shares.flatMap((share) => share.utterances)
    for (const { key, frames, ...outcome } of utterances)
      this.record({
        key,
        frames,
        ...(outcome.status === 'skipped' ? outcome : skipped({ kind: 'gradientNotFinite' })),
      })
    const wasNotFinite =
      shares.some(({ frames }) => frames > 0) ||
      utterances.some((each) => each.status === 'skipped' && each.cause?.kind === 'scoresNotFinite')
    if (!wasNotFinite) return false
    const ofRows = shares
      .flatMap(({ rows }) => [...(rows?.utteranceOfRow ?? [])])
      .flatMap((index) => (index < 0 ? [] : this.work.corpus.utterances[index]))
    const keys = [...new Set([...utterances, ...ofRows].map(({ key }) => key))]
    this.sink.note(
      `Step ${this.state.step} was not applied, as its loss or gradient was not finite. It had ${listKeys(keys)}.`,
    )
    return true
  }

  /** Records the utterances whose frames were spread over the epoch. */
  endEpoch(): void {
    for (const utterance of this.work.learner.tally?.takeAll() ?? []) this.record(utterance)
  }

  private record(utterance: UtteranceInfo & Outcome): void {
    if (utterance.status === 'skipped') {
      this.state.progress.totals.skipped++
      this.lastSkipped = utterance
    } else if (utterance.path) {
      this.work.learner.priors.observe(utterance.path)
    }
    this.sink.record({ ...this.moment, ...utterance })
  }
}
