import type { DraftValue } from '../../electron/protocol/index.ts'
import { isMapping, textOf } from '../job/draft.ts'
import type { UtteranceRow } from '../run-state/stage-data.ts'

export interface SettingDifference {
  readonly key: string
  readonly a: string
  readonly b: string
}

/** Every setting in which two jobs differ, by its dotted key. A setting that one of them lacks is empty there. */
export function differingSettings(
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
