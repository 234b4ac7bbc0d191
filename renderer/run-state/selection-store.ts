import { create } from 'zustand'
import type { MetricName } from './metrics.ts'

export type ListName = 'all' | 'suspects' | 'skipped'
export type SortColumn = 'key' | 'frames' | 'value'

/** An open utterance. Without a record, it is shown with the stage's newest weights. */
export interface Opened {
  readonly stage: string
  readonly key: string
  readonly record?: number
}

/** What the user has picked out of a run. */
interface Selection {
  readonly folder?: string
  /** Unset, the view follows the stage being trained. */
  readonly stage?: string
  readonly metric?: MetricName
  readonly opened?: Opened
  readonly hoveredKey?: string
  /** The keys of the points that were dragged over. */
  readonly brushed?: ReadonlySet<string>
  readonly search: string
  readonly list: ListName
  readonly sort: { readonly column: SortColumn; readonly descending: boolean }
}

const fresh: Selection = { search: '', list: 'all', sort: { column: 'key', descending: false } }

export const useSelection = create<Selection>(() => fresh)

export function select(change: Partial<Selection>): void {
  useSelection.setState(change)
}

/** A selection lasts until another run is shown. */
export function selectRun(folder: string): void {
  if (useSelection.getState().folder !== folder) useSelection.setState({ ...fresh, folder }, true)
}

/** Resuming cuts the logs back, after which a row may name another record. */
export function forgetRecord(): void {
  const { opened } = useSelection.getState()
  if (opened?.record !== undefined) select({ opened: { ...opened, record: undefined } })
}

export function selectStage(stage: string): void {
  const { opened } = useSelection.getState()
  select({ stage, metric: undefined, brushed: undefined, opened: opened && { stage, key: opened.key } })
}
