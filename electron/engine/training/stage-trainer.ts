// The training loop of one stage. With several processes, each runs all of it and so holds the same counters.
import { quoted } from '../formats/io/text.ts'
import type { Corpus } from '../corpus/corpus.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import type { Minibatch, MinibatchReader } from '../batching/minibatch.ts'
import { saveCheckpoint } from '../runs/checkpoints.ts'
import { emptyLogs } from '../runs/run-writer.ts'
import type { CheckpointState, EpochTotals, StageProgress } from '../schema/run/checkpoint.ts'
import { InputError, isUserError } from '../schema/errors.ts'
import { valueInEpoch } from '../schema/job/fields.ts'
import { type EpochRecord, runFormatVersion } from '../schema/run/run.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import { countOf, formatCount } from '../schema/quantities.ts'
import { JobStopped } from '../runs/session/control.ts'
import type { Learner, Share } from './learner.ts'
import { describeDivergence, watchStep } from './divergence.ts'
import { judgeEpoch } from './epoch-end.ts'
import { learningRate } from './learning-rate.ts'
import { Pace } from './pace.ts'
import { listKeys, Recorder } from './recorder.ts'
import { type Session, waitWhilePaused } from '../runs/session/session.ts'

export interface StageWork {
  readonly corpus: Corpus
  readonly reader: MinibatchReader
  readonly learner: Learner
  /** Found bad before the corpus was opened, such as recordings that could not be read. */
  readonly leftOut: readonly SkippedUtterance[]
  /** Called after each epoch, where there is held-out data. A stop ends it early. */
  readonly scoreHeldOut?: () => Promise<EpochRecord['dev'] | 'stopped'>
}

const mostFailedSteps = 20
const noTotals = (): EpochTotals => ({ objective: 0, frames: 0, framesRead: 0, seconds: 0, skipped: 0 })

/** The state in which stage `results.length` begins. */
export function stateAtStartOfStage(results: readonly number[], step: number): CheckpointState {
  const progress = {
    epoch: 1,
    totals: noTotals(),
    updates: 0,
    failedSteps: 0,
    rateFactor: 1,
    finished: false,
  }
  return {
    formatVersion: runFormatVersion,
    stage: results.length,
    step,
    progress,
    results: [...results],
    logs: emptyLogs,
  }
}

export class StageTrainer {
  private readonly stage: StageConfig
  private readonly progress: StageProgress
  private readonly pace: Pace
  private readonly recorder: Recorder
  private savedAt = performance.now()

  /** `state` is updated in place. */
  constructor(
    private readonly session: Session,
    private readonly work: StageWork,
    private readonly state: CheckpointState,
  ) {
    this.stage = session.job.stages[state.stage]
    this.progress = state.progress
    this.recorder = new Recorder(session.sink, this.stage, state, work)
    this.pace = new Pace(session.job, state.stage)
  }

  /** Trains to the stage's end. */
  async train(): Promise<void> {
    const { progress } = this
    if (progress.epoch === 1 && !progress.position) this.save()
    this.session.control.isTraining = true
    while (!progress.finished) {
      await this.trainEpoch()
      await this.endEpoch()
      this.save()
    }
    this.session.control.isTraining = false
  }

  private async trainEpoch(): Promise<void> {
    const { job, group, sink } = this.session
    const { progress, work } = this
    const { precision, recurrent } = work.learner.network.model
    if (!progress.position) this.recorder.leftOut([...work.leftOut, ...work.corpus.skipped])
    const epoch = await work.reader.startEpoch({
      epoch: progress.epoch,
      position: progress.position,
      minibatch: this.stage.minibatch,
      seed: job.seed + this.state.stage,
      precision,
      endToEnd: !recurrent,
      specAugment: job.features.specAugment,
      rank: group.rank,
      ranks: group.ranks,
    })
    const epochShare = (): number => Math.min(1, progress.totals.framesRead / epoch.frames)
    const showProgress = (): void =>
      sink.update({
        activity: 'Training',
        step: this.state.step,
        ...this.pace.status(progress.epoch, epochShare(), epoch.frames),
      })

    showProgress()
    let clock = performance.now()
    for await (const minibatch of epoch) {
      const wish = this.step(minibatch, epochShare(), epoch.frames)
      const seconds = (performance.now() - clock) / 1000
      progress.totals.seconds += seconds
      this.pace.add(minibatch.globalFrames, seconds)
      showProgress()
      if (wish.checkpoint || wish.stop) this.save()
      if (wish.stop) throw new JobStopped()
      // A pause that came after the wishes were gathered waits for the next step, so that it too has a checkpoint.
      if (wish.checkpoint) waitWhilePaused(this.session)
      clock = performance.now()
    }
  }

  /** Returns what any of the processes wishes for. */
  private step(
    minibatch: Minibatch,
    epochShare: number,
    epochFrames: number,
  ): { stop: boolean; checkpoint: boolean } {
    const { job, group, control, sink } = this.session
    const { progress, stage } = this
    const step = ++this.state.step
    const dropoutSeed = (Math.imul(job.seed, 0x9e3779b1) + step) >>> 0
    const isDue = performance.now() - this.savedAt >= job.checkpoints.everySeconds * 1000
    const shares = group.allGather({
      ...this.computeGradient(minibatch, dropoutSeed),
      stop: control.isStopped,
      checkpoint: control.takeCheckpointRequest() || control.isPaused || isDue,
    })
    const frames = shares.reduce((sum, share) => sum + share.frames, 0)
    const objective = shares.reduce((sum, share) => sum + share.objective, 0)
    const rate = learningRate(stage, progress, epochShare)
    const update = {
      rate,
      frames,
      epoch: progress.epoch,
      number: progress.updates + 1,
      configuredFrames: this.configuredFrames() ?? frames,
    }
    const applied = frames > 0 && Number.isFinite(objective) && this.work.learner.optimizer.step(update)

    progress.position = minibatch.position
    progress.totals.framesRead += minibatch.globalFrames
    for (const share of shares) this.recorder.leftOut(share.unreadable)
    if (applied) {
      progress.updates++
      progress.failedSteps = 0
      if (stage.average)
        this.work.learner.average?.add(progress.updates, frames / (stage.average * epochFrames))
      watchStep(stage, progress, { step, rate }, objective / frames)
      progress.totals.frames += frames
      progress.totals.objective += objective
      for (const share of shares) this.recorder.applied(share)
      sink.step({ ...this.recorder.moment, frames, objective: objective / frames, rate })
    } else if (this.recorder.notApplied(shares) && ++progress.failedSteps >= mostFailedSteps) {
      throw this.notFinite(rate)
    }
    return { stop: shares.some(({ stop }) => stop), checkpoint: shares.some(({ checkpoint }) => checkpoint) }
  }

  private computeGradient(minibatch: Minibatch, seed: number): Share {
    try {
      return this.work.learner.computeGradient(minibatch, seed)
    } catch (error) {
      if (!isUserError(error)) throw error
      const { channels, steps } = minibatch.layout
      const utterances =
        minibatch.utterances.length > 0 ? `: ${listKeys(minibatch.utterances.map(({ key }) => key))}` : ''
      throw new InputError(
        `Stage "${this.stage.name}", step ${this.state.step} (${channels * steps} rows${utterances}): ${error.message}`,
      )
    }
  }

  private configuredFrames(): number | undefined {
    const { minibatch } = this.stage
    const frames = minibatch.frames && valueInEpoch(minibatch.frames, this.progress.epoch)
    return frames && minibatch.mode === 'truncated'
      ? frames * valueInEpoch(minibatch.channels, this.progress.epoch)
      : frames
  }

  private notFinite(rate: number): InputError {
    const { failedSteps } = this.progress
    const at = { step: this.state.step - failedSteps + 1, rate }
    return new InputError(
      describeDivergence(
        this.stage,
        at,
        `${countOf(failedSteps, 'step')} in a row could not be applied, as the numbers were not finite`,
      ),
    )
  }

  private async endEpoch(): Promise<void> {
    const { progress, stage, work } = this
    const { job, sink } = this.session
    const { frames, framesRead, seconds } = progress.totals
    // A short stage can end before `mostFailedSteps` have been tried.
    const isLast = progress.epoch === stage.epochs
    if (progress.failedSteps > (frames === 0 ? 0 : isLast ? 1 : Infinity))
      throw this.notFinite(learningRate(stage, progress, 1))
    if (frames === 0 || frames < (1 - job.reader.maxSkippedShare) * framesRead) {
      const { lastSkipped } = this.recorder
      const example = lastSkipped ? `; for one, ${quoted(lastSkipped.key)} ${lastSkipped.reason}` : ''
      throw new InputError(
        `Stage "${stage.name}" could score only ${formatCount(frames)} of ${countOf(framesRead, 'frame')} in epoch ${progress.epoch}` +
          `${example}. The records have every reason. Mend them, or raise reader.maxSkippedShare.`,
      )
    }
    const dev = await this.scoreHeldOut()
    this.recorder.endEpoch()
    const objective = progress.totals.objective / frames
    const record = {
      ...this.recorder.moment,
      objective,
      frames,
      seconds,
      skipped: progress.totals.skipped,
      dev,
    }
    sink.epoch(record)
    work.learner.priors.endEpoch()
    judgeEpoch(stage, progress, record, sink)
    progress.epoch++
    progress.position = undefined
    progress.totals = noTotals()
  }

  private async scoreHeldOut(): Promise<EpochRecord['dev']> {
    if (!this.work.scoreHeldOut) return undefined
    const start = performance.now()
    // Scoring can be long and cannot save, so a pause, a stop or a crash in it falls back on this checkpoint. The reader's
    // position is the epoch's end, and a resumed run comes straight back here.
    this.save()
    const dev = await this.work.scoreHeldOut()
    if (dev === 'stopped') throw new JobStopped()
    this.pace.setHeldOutSeconds((performance.now() - start) / 1000)
    return dev
  }

  private save(): void {
    const { folder, job, syncLogs } = this.session
    const tensors = this.work.learner.tensors()
    if (syncLogs)
      saveCheckpoint(folder, { state: { ...this.state, logs: syncLogs() }, tensors }, job.checkpoints.keep)
    this.savedAt = performance.now()
  }
}
