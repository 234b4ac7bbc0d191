import { packageFile, run, say } from './shell.js'

/** Bundles the renderer and the preload script. */
export function buildWindow() {
  say('Bundling the window')
  for (const mode of ['production', 'preload']) {
    run(process.execPath, [packageFile('vite/bin/vite.js'), 'build', '--mode', mode, '--logLevel', 'warn'])
  }
}
