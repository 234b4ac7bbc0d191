// npm run build [-- STEP ...]
import { ensureElectron } from './setup/electron.js'
import { main, SetupError } from './setup/shell.js'
import { steps } from './setup/steps.js'

/** @type {Record<string, () => unknown>} */
const known = { ...steps, electron: ensureElectron }

await main(() => {
  const asked = process.argv.slice(2)
  for (const name of asked.length > 0 ? asked : Object.keys(known)) {
    if (!Object.hasOwn(known, name))
      throw new SetupError(`No step "${name}". Choose from: ${Object.keys(known).join(', ')}.`)
    known[name]()
  }
})
