import type { RecordColumns, Suspect } from '../../electron/protocol/index.ts'
import type { SortColumn } from '../run-state/selection-store.ts'
import type { UtteranceRow } from '../run-state/stage-data.ts'

function folded(text: string): string {
  return text.normalize('NFC').toLowerCase()
}

export function matching(
  rows: readonly UtteranceRow[],
  search: string,
  brushed?: ReadonlySet<string>,
): readonly UtteranceRow[] {
  const wanted = folded(search.trim())
  if (!wanted && !brushed) return rows
  return rows.filter(({ key }) => (brushed?.has(key) ?? true) && folded(key).includes(wanted))
}

/** Skipped utterances come last, whatever the order. */
export function sorted(
  rows: readonly UtteranceRow[],
  { column, descending }: { column: SortColumn; descending: boolean },
  records: RecordColumns,
  values: Float32Array,
): UtteranceRow[] {
  const figures = column === 'frames' ? records.frames : values
  const compare = (a: UtteranceRow, b: UtteranceRow): number =>
    (column !== 'key' && figures[a.latest] - figures[b.latest]) || (a.key < b.key ? -1 : 1)
  const isSkipped = (row: UtteranceRow): number => Number(row.reason !== undefined)
  return rows.toSorted((a, b) => isSkipped(a) - isSkipped(b) || (descending ? -compare(a, b) : compare(a, b)))
}

/** The rows of the suspects, most suspect first. */
export function suspectRows(
  rows: readonly UtteranceRow[],
  suspects: ReadonlyMap<string, Suspect>,
): UtteranceRow[] {
  const score = ({ key }: UtteranceRow): number => suspects.get(key)?.score ?? 0
  return rows.filter(({ key }) => suspects.has(key)).sort((a, b) => score(b) - score(a))
}
