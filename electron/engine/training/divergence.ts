// Training that has run away while its numbers stay finite.
import { factsOf } from '../schema/job/criterion.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { StageProgress } from '../schema/run/checkpoint.ts'

type Fall = NonNullable<StageProgress['fall']>

const rounded = (value: number): number => Number(value.toPrecision(3))

/** Far below means twice the first loss and a nat a frame more, or half the first share of right frames. */
export function hasFallen(
  { criterion }: StageConfig,
  { firstObjective }: StageProgress,
  objective: number,
): boolean {
  if (firstObjective === undefined) return false
  const isShare = factsOf(criterion).objective === 'right-frames'
  return objective < firstObjective - (isShare ? firstObjective / 2 : Math.max(1, Math.abs(firstObjective)))
}

/** Follows the objective, a frame's mean, of each update that is applied. */
export function watchStep(
  stage: StageConfig,
  progress: StageProgress,
  at: Omit<Fall, 'epoch'>,
  objective: number,
): void {
  if (progress.updates === 1) progress.firstObjective = objective
  if (hasFallen(stage, progress, objective)) progress.fall ??= { epoch: progress.epoch, ...at }
}

export function describeDivergence(
  stage: StageConfig,
  { step, rate }: Omit<Fall, 'epoch'>,
  sign: string,
): string {
  return (
    `Stage "${stage.name}" has diverged at step ${step}, with a rate of ${rounded(rate)}: ${sign}. ` +
    'Lower optimizer.rate or set optimizer.clip.'
  )
}

export function describeFall({ firstObjective = 0, epoch }: StageProgress, objective: number): string {
  return `its objective fell from ${rounded(firstObjective)} a frame to ${rounded(objective)} in epoch ${epoch}`
}
