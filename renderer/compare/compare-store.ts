import { create } from 'zustand'
import type { MetricName } from '../run-state/metrics.ts'

export interface SideChoice {
  readonly folder: string
  readonly stage: string
}

/** What the user has chosen to compare. It outlasts the screen. */
interface Compared {
  /** The run that the screen was opened from when `sides` were chosen. */
  readonly from?: string
  readonly sides?: readonly SideChoice[]
  readonly metric?: MetricName
  readonly key?: string
}

export const useCompared = create<Compared>(() => ({}))
