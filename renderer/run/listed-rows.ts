// The rows of the utterance list. Each stands for one record, which is the one that it shows and opens.
import type { RecordColumns, Suspect } from '../../electron/protocol/index.ts'
import type { Run } from '../run-state/run-feed.ts'
import type { SortColumn } from '../run-state/selection-store.ts'
import type { UtteranceRow } from '../run-state/stage-data.ts'

export interface ListedRow {
  readonly key: string
  /** Its records in this stage, oldest first. */
  readonly history: readonly number[]
  /** Only a suspect may have none in this stage. */
  readonly record?: number
  /** Why that record was skipped. */
  readonly reason?: string
}

export interface RowFilter {
  readonly search: string
  readonly epoch?: number
  readonly brushed?: ReadonlySet<number>
}

const folded = (text: string): string => text.normalize('NFC').toLowerCase()

function matcherOf(search: string): (key: string) => boolean {
  const wanted = folded(search.trim())
  return (key) => !wanted || folded(key).includes(wanted)
}

/** The utterances that pass the filter, each with the latest of its records that does. */
export function rowsOf(
  { records, names }: Pick<Run, 'records' | 'names'>,
  utterances: readonly UtteranceRow[],
  { search, epoch, brushed }: RowFilter,
): ListedRow[] {
  const matches = matcherOf(search)
  const passes = (record: number): boolean =>
    brushed?.has(record) ?? (epoch === undefined || records.epoch[record] === epoch)
  return utterances.flatMap(({ key, history }) => {
    const record = history.findLast(passes)
    if (record === undefined || !matches(key)) return []
    return { key, history, record, reason: names[records.reason[record]] }
  })
}

/** Skipped utterances come last, whatever the order. */
export function sorted(
  rows: readonly ListedRow[],
  { column, descending }: { column: SortColumn; descending: boolean },
  records: RecordColumns,
  values: Float32Array,
): ListedRow[] {
  const figures = column === 'frames' ? records.frames : values
  const compare = (a: ListedRow, b: ListedRow): number =>
    (column !== 'key' && figures[a.record ?? -1] - figures[b.record ?? -1]) || (a.key < b.key ? -1 : 1)
  const isSkipped = (row: ListedRow): number => Number(row.reason !== undefined)
  return rows.toSorted((a, b) => isSkipped(a) - isSkipped(b) || (descending ? -compare(a, b) : compare(a, b)))
}

/** The whole ranking, in its own order, whichever stage is on show. Only a search or a brush narrows it. */
export function suspectRows(
  rows: readonly ListedRow[],
  ranking: readonly Suspect[],
  { search, brushed }: RowFilter,
): ListedRow[] {
  const byKey = new Map(rows.map((row) => [row.key, row]))
  const matches = matcherOf(search)
  return ranking.flatMap(
    ({ key }) => byKey.get(key) ?? (!brushed && matches(key) ? { key, history: [] } : []),
  )
}
