import { formatCsvRow } from '../formats/csv.ts'
import type { UtteranceRecord } from '../schema/run/run.ts'

const columns = [
  'stage',
  'epoch',
  'step',
  'key',
  'frames',
  'status',
  'objective',
  'dengamma',
  'frameErrors',
  'droppedFrames',
  'goldFellOff',
  'reason',
] as const

export function* csvOf(records: Iterable<UtteranceRecord>, withPaths: boolean): Generator<string> {
  const header = withPaths ? ([...columns, 'path'] as const) : columns
  yield formatCsvRow(header)
  for (const record of records) {
    const cells: Partial<Record<(typeof header)[number], string | number | number[]>> = record
    yield formatCsvRow(
      header.map((column) => cells[column]).map((cell) => (Array.isArray(cell) ? cell.join(' ') : cell)),
    )
  }
}
