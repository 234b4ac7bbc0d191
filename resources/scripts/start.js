// npm start: sets everything up, then opens the app.
import { ensureElectron, hasDisplay } from './setup/electron.js'
import { attempt, main, root, say } from './setup/shell.js'
import { buildAll } from './setup/steps.js'

await main(() => {
  buildAll()
  if (!hasDisplay()) {
    say('There is no display (DISPLAY and WAYLAND_DISPLAY are unset), so the demo runs here in the terminal')
    return attempt(process.execPath, ['electron/cli/latticework.js', 'train', 'demo'])
  }
  // Chromium refuses to start its operating-system sandbox as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : []
  return attempt(ensureElectron(), [root, ...flags, ...process.argv.slice(2)])
})
