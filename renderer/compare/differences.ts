import type { Draft, DraftValue, Job } from '../../electron/protocol/index.ts'
import { isMapping, textOf } from '../job/draft.ts'
import type { UtteranceRow } from '../run-state/stage-data.ts'

export interface SettingDifference {
  readonly key: string
  readonly a: string
  readonly b: string
}

/** Every setting in which two jobs differ, by its dotted key. A setting that one of them lacks is empty there. */
function differingSettings(
  a: DraftValue | undefined,
  b: DraftValue | undefined,
  key = '',
): SettingDifference[] {
  if (!isMapping(a) && !isMapping(b))
    return textOf(a) === textOf(b) ? [] : [{ key, a: textOf(a), b: textOf(b) }]
  const [first, second] = [a, b].map((value) => (isMapping(value) ? value : {}))
  return Object.keys({ ...first, ...second }).flatMap((name) =>
    differingSettings(first[name], second[name], key ? `${key}.${name}` : name),
  )
}

interface StageOfRun {
  readonly job: Job
  readonly stage: string
}

/** All that made two stages differ: their own settings, their jobs', and those of the stages that led up to them. */
export function differingStages(a: StageOfRun, b: StageOfRun): SettingDifference[] {
  const [first, second] = [a, b].map(({ job, stage }) => {
    const index = job.stages.findIndex(({ name }) => name === stage)
    const before = job.stages.slice(0, index)
    const own: Draft = {
      stage: { ...job.stages[index], name: null },
      after: before.map(({ name }) => name),
      ...{ ...job, name: null, description: null, stages: null },
    }
    return { own, before }
  })
  const earlier = first.before.flatMap((stage, index) => {
    const other = second.before.at(index)
    return other
      ? differingSettings({ ...stage, name: null }, { ...other, name: null }, `stages.${stage.name}`)
      : []
  })
  return [...differingSettings(first.own, second.own), ...earlier]
}

interface Side {
  readonly utterances: readonly UtteranceRow[]
  readonly values: Float32Array
}

export interface Change {
  readonly key: string
  readonly records: readonly [number, number]
  readonly a: number
  readonly b: number
}

/** The utterances that both sides scored, by how far their latest values lie apart. */
export function changedMost(a: Side, b: Side): Change[] {
  const latestOfB = new Map(b.utterances.map(({ key, latest }) => [key, latest]))
  return a.utterances
    .flatMap(({ key, latest }): Change[] => {
      const other = latestOfB.get(key)
      return other === undefined
        ? []
        : [{ key, records: [latest, other], a: a.values[latest], b: b.values[other] }]
    })
    .filter((change) => Number.isFinite(change.a + change.b))
    .sort((first, second) => Math.abs(second.b - second.a) - Math.abs(first.b - first.a))
}
