import { BrowserWindow, nativeTheme, screen } from 'electron'
import { installedFile } from '../engine/formats/io/installation.ts'
import { pageUrl } from './page.ts'
import type { Settings } from './settings.ts'

const usualSize = { width: 1440, height: 940 }

export function openWindow(settings: Settings): BrowserWindow {
  const { theme, size = usualSize } = settings.values
  const { workAreaSize } = screen.getPrimaryDisplay()
  nativeTheme.themeSource = theme
  const window = new BrowserWindow({
    title: 'Latticework',
    width: Math.min(size.width, workAreaSize.width),
    height: Math.min(size.height, workAreaSize.height),
    minWidth: Math.min(980, workAreaSize.width),
    minHeight: Math.min(620, workAreaSize.height),
    // The page's own background, so that there is no flash before it is drawn.
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#16191f' : '#ffffff',
    webPreferences: {
      preload: installedFile('dist', 'preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  })
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }))
  window.webContents.on('will-navigate', (event) => event.preventDefault())
  // Jobs live in this process, so a page that has died can simply be loaded again.
  window.webContents.on('render-process-gone', (_event, { reason }) => {
    if (reason === 'crashed' || reason === 'oom') window.reload()
  })
  window.on('close', () => {
    const { width, height } = window.getNormalBounds()
    settings.change({ size: { width, height } })
  })
  void window.loadURL(pageUrl)
  return window
}
