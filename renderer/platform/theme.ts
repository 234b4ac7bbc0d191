import { create } from 'zustand'
import { usePreferences } from './preferences.ts'
import { request } from './requests.ts'
import { attempt } from './toasts.ts'

const colourNames = [
  'surface',
  'line',
  'text',
  'muted',
  'accent',
  'point',
  'warning',
  'good',
  'peak',
] as const

/** The theme's colours (`#rrggbb`), for canvases, which cannot read CSS variables. */
export type Palette = Readonly<Record<(typeof colourNames)[number], string>> & { readonly font: string }

const systemIsDark = matchMedia('(prefers-color-scheme: dark)')

function applyTheme(): Palette {
  const { theme } = usePreferences.getState()
  const root = document.documentElement
  root.dataset.theme = theme === 'system' ? (systemIsDark.matches ? 'dark' : 'light') : theme
  const style = getComputedStyle(root)
  // The bundler shortens #ffffff to #fff.
  const colour = (name: string): string =>
    style.getPropertyValue(`--${name}`).replace(/^#(\w)(\w)(\w)$/, '#$1$1$2$2$3$3')
  const colours = Object.fromEntries(colourNames.map((name) => [name, colour(name)]))
  return { ...colours, font: style.fontFamily } as Palette
}

export const usePalette = create<Palette>(applyTheme)

/** Keeps the page, the canvases and the native menus in the chosen theme. Returns the way to stop. */
export function followTheme(): () => void {
  const update = (): void => {
    usePalette.setState(applyTheme())
    attempt(request('app/theme', { theme: usePreferences.getState().theme }))
  }
  update()
  systemIsDark.addEventListener('change', update)
  const unsubscribe = usePreferences.subscribe((now, before) => {
    if (now.theme !== before.theme) update()
  })
  return () => {
    systemIsDark.removeEventListener('change', update)
    unsubscribe()
  }
}
