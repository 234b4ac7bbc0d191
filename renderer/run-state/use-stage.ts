import { useMemo } from 'react'
import type { Job } from '../../electron/protocol/index.ts'
import { type MetricName, metricsOf } from './metrics.ts'
import type { Run } from './run-feed.ts'
import { epochMeans, metricValues, type UtteranceRow, utterancesOf } from './stage-data.ts'

export type StageConfig = Job['stages'][number]

/** A stage of a run, with one metric worked out for each of its records. */
export interface Stage {
  readonly config: StageConfig
  /** The stage's place in the run's names; -1 until it has written something. */
  readonly nameIndex: number
  readonly metric: MetricName
  readonly values: Float32Array
  readonly means: readonly [epoch: number, mean: number][]
  readonly utterances: readonly UtteranceRow[]
}

/** The stage of that name or else the newest that has something to show. */
export function stageConfigOf(
  { job, status, names, records, steps }: Run,
  name: string | undefined,
): StageConfig {
  const named = (wanted?: string): StageConfig | undefined =>
    job.stages.find((stage) => stage.name === wanted)
  const newest = names[steps.stage.at(-1) ?? records.stage.at(-1) ?? -1]
  return named(name) ?? named(newest) ?? named(status.stage) ?? job.stages[0]
}

export function useStage(
  { records, names }: Run,
  config: StageConfig,
  wanted: MetricName | undefined,
): Stage {
  const offered = metricsOf(config.criterion)
  const metric = wanted && offered.includes(wanted) ? wanted : offered[0]
  const nameIndex = useMemo(() => names.indexOf(config.name), [names, config.name])
  const utterances = useMemo(() => utterancesOf(records, names, nameIndex), [records, names, nameIndex])
  return useMemo(() => {
    const values = metricValues(records, nameIndex, metric)
    return { config, nameIndex, metric, values, means: epochMeans(records, values), utterances }
  }, [config, nameIndex, metric, records, utterances])
}
