// npm run build [-- STEP ...]
import { ensureElectron } from './setup/electron.js'
import { main, SetupError } from './setup/shell.js'
import { steps } from './setup/steps.js'
import { ensurePythonProgram } from './setup/python.js'

/** @type {Record<string, () => unknown>} */
const known = { ...steps, electron: ensureElectron }
/** @type {typeof known} Only tests need it, so it is made only when named. */
const named = { ...known, python: () => ensurePythonProgram('python') }

await main(() => {
  const asked = process.argv.slice(2)
  for (const name of asked.length > 0 ? asked : Object.keys(known)) {
    if (!Object.hasOwn(named, name))
      throw new SetupError(`No step "${name}". Choose from: ${Object.keys(named).join(', ')}.`)
    named[name]()
  }
})
