import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { ThemeChoice } from '../../electron/protocol/index.ts'

interface Preferences {
  readonly theme: ThemeChoice
  readonly hiddenTracks: readonly string[]
  readonly logScale: boolean
}

/** Kept between launches. The panes remember their own sizes. */
export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ theme: 'system', hiddenTracks: [], logScale: true }), {
    name: 'preferences',
    version: 1,
  }),
)
