import { packageFile, run } from './shell.js'

/** @param {string} mode one of vite.config.ts */
export function bundle(mode) {
  run(process.execPath, [packageFile('vite/bin/vite.js'), 'build', '--mode', mode, '--logLevel', 'warn'])
}
