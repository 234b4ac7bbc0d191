// What follows from an epoch's figures: the best epoch, the next rate, and whether the stage goes on.
import type { RunSink } from '../runs/run-writer.ts'
import { InputError } from '../schema/errors.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { StageProgress } from '../schema/run/checkpoint.ts'
import type { EpochRecord } from '../schema/run/run.ts'
import { describeDivergence, describeFall, hasFallen } from './divergence.ts'
import { rateFactorAfter } from './learning-rate.ts'

/**
 * One bad epoch may be a spike, so it gets a warning. After two, or at its end, the stage is over: it fails, unless an epoch
 * from before did best on held-out data.
 */
function judgeFall(stage: StageConfig, progress: StageProgress, objective: number, sink: RunSink): boolean {
  const { fall, epoch, best } = progress
  if (!fall || !hasFallen(stage, progress, objective)) {
    progress.fall = undefined
    return false
  }
  const message = describeDivergence(stage, fall, describeFall(progress, objective))
  const isOver = epoch > fall.epoch || epoch === stage.epochs
  if (isOver && !(best && best.epoch < fall.epoch)) throw new InputError(message)
  if (epoch === fall.epoch) sink.warn(message)
  return isOver
}

/** Updates `progress`, other than its place in the corpus. */
export function judgeEpoch(
  stage: StageConfig,
  progress: StageProgress,
  { step, objective, dev }: EpochRecord,
  sink: RunSink,
): void {
  // Error rates tie often, and the later epoch has then trained more.
  const score = dev?.errorRate === undefined ? dev?.objective : -dev.errorRate
  if (score !== undefined && score >= (progress.best?.score ?? -Infinity))
    progress.best = { epoch: progress.epoch, step, score }
  progress.rateFactor = rateFactorAfter(stage, progress, dev?.objective ?? objective)
  progress.lastScore = dev?.objective ?? objective

  const { best, epoch } = progress
  const hasStalled = best !== undefined && epoch - best.epoch >= (stage.patience ?? Infinity)
  const endsEarly = judgeFall(stage, progress, objective, sink) || hasStalled
  if (endsEarly)
    sink.note(`Stage "${stage.name}" stopped early: epoch ${best?.epoch} did best on held-out data.`)
  progress.finished = endsEarly || epoch === stage.epochs
}
