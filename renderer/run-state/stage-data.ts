// One stage's records, arranged for the plot and the list.
import type { RecordColumns } from '../../electron/protocol/index.ts'
import { type MetricName, metrics } from './metrics.ts'

/** Parallel arrays with a place for every row of a log; rows of other stages and skipped ones are NaN. */
export interface Points {
  readonly x: Float64Array
  readonly y: Float32Array
}

interface Log {
  readonly stage: Float32Array
  readonly epoch: Float32Array
  readonly objective: Float32Array
}

/**
 * Spreads each epoch's scored rows evenly over it, in the order that they were written: `firstEpoch` covers 0 to 1.
 * The last epoch may be under way. It is taken to be as long as the one before or, if it is the first, to be
 * `firstEpochProgress` done.
 */
export function epochPositions(
  log: Log,
  stage: number,
  firstEpochProgress: number,
  firstEpoch = 1,
): Float64Array {
  const belongs = (row: number): boolean => log.stage[row] === stage && !Number.isNaN(log.objective[row])
  const sizes: number[] = []
  for (let row = 0; row < log.stage.length; row++) {
    if (belongs(row)) sizes[log.epoch[row]] = (sizes[log.epoch[row]] ?? 0) + 1
  }
  const last = sizes.length - 1
  if (last >= 0)
    sizes[last] = Math.max(sizes[last], sizes[last - 1] ?? sizes[last] / (firstEpochProgress || 1))

  const seen = sizes.map(() => 0)
  const positions = new Float64Array(log.stage.length).fill(NaN)
  for (let row = 0; row < log.stage.length; row++) {
    if (!belongs(row)) continue
    const epoch = log.epoch[row]
    positions[row] = epoch - firstEpoch + (seen[epoch]++ + 0.5) / sizes[epoch]
  }
  return positions
}

export function metricValues(records: RecordColumns, stage: number, metric: MetricName): Float32Array {
  const values = new Float32Array(records.stage.length)
  const { of } = metrics[metric]
  for (let row = 0; row < values.length; row++)
    values[row] = records.stage[row] === stage ? of(records, row) : NaN
  return values
}

/** Each epoch's mean, weighted by frames, as [epoch, mean]. */
export function epochMeans(records: RecordColumns, values: Float32Array): [number, number][] {
  const totals: { sum: number; frames: number }[] = []
  for (let row = 0; row < values.length; row++) {
    if (!Number.isFinite(values[row])) continue
    const total = (totals[records.epoch[row]] ??= { sum: 0, frames: 0 })
    total.sum += values[row] * records.frames[row]
    total.frames += records.frames[row]
  }
  return totals.flatMap(({ sum, frames }, epoch): [number, number][] => [[epoch, sum / frames]])
}

export interface UtteranceRow {
  readonly key: string
  /** Its records in this stage, oldest first. */
  readonly history: readonly number[]
  readonly latest: number
}

export function utterancesOf(
  records: RecordColumns,
  names: readonly string[],
  stage: number,
): UtteranceRow[] {
  const histories = new Array<number[] | undefined>(names.length)
  for (let row = 0; row < records.stage.length; row++) {
    if (records.stage[row] === stage) (histories[records.key[row]] ??= []).push(row)
  }
  const rows: UtteranceRow[] = []
  histories.forEach((history, name) => {
    if (history) rows.push({ key: names[name], history, latest: history[history.length - 1] })
  })
  return rows
}

/** "epoch 3", or "epochs 3 to 5". */
export function epochSpan(epochs: readonly number[]): string {
  const first = epochs.reduce((a, b) => Math.min(a, b), Infinity)
  const last = epochs.reduce((a, b) => Math.max(a, b), 0)
  return first === last ? `epoch ${first}` : `epochs ${first} to ${last}`
}
