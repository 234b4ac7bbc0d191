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
  /** The epoch that the list shows. Unset, it shows each utterance's latest. */
  readonly epoch?: number
  /** The records whose points were dragged over. The list shows these, whatever `epoch` says. */
  readonly brushed?: ReadonlySet<number>
  /** The writer's session, within which a record keeps its row. */
  readonly session?: string
  readonly search: string
  readonly list: ListName
  readonly sort: { readonly column: SortColumn; readonly descending: boolean }
}

const fresh: Selection = { search: '', list: 'all', sort: { column: 'key', descending: false } }

export const useSelection = create<Selection>(() => fresh)

export function select(change: Partial<Selection>): void {
  useSelection.setState(change)
}

const earlier = new Map<string | undefined, Selection>()

/** Each run keeps its selection until the app closes. */
export function selectRun(folder: string): void {
  const selection = useSelection.getState()
  earlier.set(selection.folder, { ...selection, hoveredKey: undefined })
  useSelection.setState(earlier.get(folder) ?? { ...fresh, folder }, true)
}

/** Resuming cuts the logs back, after which a row may name another record. */
export function followSession(session: string): void {
  const { opened, session: before } = useSelection.getState()
  if (session !== before)
    select({ session, brushed: undefined, opened: opened && { stage: opened.stage, key: opened.key } })
}

export function selectStage(stage: string): void {
  const { opened } = useSelection.getState()
  select({
    stage,
    metric: undefined,
    epoch: undefined,
    brushed: undefined,
    opened: opened && { stage, key: opened.key },
  })
}
