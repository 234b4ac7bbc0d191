import type { StageProgress } from '../schema/run/checkpoint.ts'
import { valueInEpoch } from '../schema/job/fields.ts'
import type { StageConfig } from '../schema/job/stage.ts'

/** Cosine decay ends at this share of the rate. */
const cosineFloor = 0.02
/** Halving follows an epoch whose score gained less than this share. */
const leastGain = 0.01

/** The rate of the next update. `epochShare` is how much of the epoch is done. */
export function learningRate(
  { optimizer, epochs }: StageConfig,
  { epoch, updates, rateFactor }: StageProgress,
  epochShare: number,
): number {
  const warmup = Math.min(1, (updates + 1) / (optimizer.warmupSteps + 1))
  const cosine = (1 + Math.cos((Math.PI * (epoch - 1 + epochShare)) / epochs)) / 2
  const decay = optimizer.decay === 'cosine' ? cosineFloor + (1 - cosineFloor) * cosine : rateFactor
  return valueInEpoch(optimizer.rate, epoch) * warmup * decay
}

/** The rate's factor after an epoch with this score; higher is better. */
export function rateFactorAfter(
  { optimizer }: StageConfig,
  { rateFactor, lastScore }: StageProgress,
  score: number,
): number {
  const gainedLittle = lastScore !== undefined && score - lastScore < leastGain * Math.abs(lastScore)
  return optimizer.decay === 'halving' && gainedLittle ? rateFactor / 2 : rateFactor
}
