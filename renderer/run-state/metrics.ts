import { type CriterionConfig, factsOf, type RecordColumns } from '../../electron/protocol/index.ts'

interface Metric {
  readonly title: string
  /** As a column's heading. */
  readonly shortTitle: string
  readonly higherIsBetter: boolean
  readonly of: (records: RecordColumns, index: number) => number
}

/** What can be plotted of a record. Each is a mean over frames, so utterances of any length compare. */
export const metrics = {
  dengamma: {
    title: 'Dengamma',
    shortTitle: 'Dengamma',
    higherIsBetter: true,
    of: (records, index) => records.dengamma[index],
  },
  objective: {
    title: 'Objective per frame',
    shortTitle: 'Obj/frame',
    higherIsBetter: true,
    of: (records, index) => records.objective[index] / records.frames[index],
  },
  errors: {
    title: 'Frame errors, %',
    shortTitle: 'Errors %',
    higherIsBetter: false,
    of: (records, index) => (100 * records.frameErrors[index]) / records.frames[index],
  },
  dropped: {
    title: 'Dropped frames, %',
    shortTitle: 'Dropped %',
    higherIsBetter: false,
    of: (records, index) => (100 * records.droppedFrames[index]) / records.frames[index],
  },
} as const satisfies Record<string, Metric>
export type MetricName = keyof typeof metrics

/** The first is the one to show unless the user chooses. */
export function metricsOf(criterion: CriterionConfig): MetricName[] {
  return [...factsOf(criterion).figures]
}
