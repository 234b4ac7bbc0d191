import { create } from 'zustand'

export type Screen =
  | { readonly kind: 'home' }
  | { readonly kind: 'job' }
  | { readonly kind: 'run'; readonly folder: string }
  | { readonly kind: 'word-errors'; readonly folder: string; readonly stage: string }
  | { readonly kind: 'compare'; readonly folder?: string }
  | { readonly kind: 'cleaning' }
  | { readonly kind: 'aligner' }
  | { readonly kind: 'annotation'; readonly file: string; readonly audio?: string }

/** What the form for another model's output starts with. */
export type InspectedPaths = Readonly<Partial<Record<'scores' | 'audio' | 'model' | 'data', string>>>

export type OpenDialog =
  { readonly kind: 'shortcuts' } | { readonly kind: 'inspect'; readonly paths?: InspectedPaths }

interface Navigation {
  readonly screen: Screen
  /** The run last shown, which the side bar leads back to. */
  readonly lastRun?: string
  readonly dialog?: OpenDialog
}

export const useNavigation = create<Navigation>(() => ({ screen: { kind: 'home' } }))

export function goTo(screen: Screen): void {
  useNavigation.setState(({ lastRun }) => ({
    screen,
    lastRun: screen.kind === 'run' ? screen.folder : lastRun,
    dialog: undefined,
  }))
}

export function showDialog(dialog: OpenDialog | undefined): void {
  useNavigation.setState({ dialog })
}
