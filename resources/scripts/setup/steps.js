import { buildAddon } from './native.js'
import { ensurePackages } from './packages.js'
import { packageFile, run, say } from './shell.js'
import { buildWindow } from './window.js'

/** Each part of the build, in order. `npm run build -- engine` builds one alone. */
export const steps = {
  packages: ensurePackages,
  native: buildAddon,
  engine() {
    say('Compiling the engine')
    run(process.execPath, [packageFile('typescript/bin/tsc'), '-p', 'tsconfig.build.json'])
  },
  window: buildWindow,
}

export function buildAll() {
  for (const step of Object.values(steps)) step()
}
