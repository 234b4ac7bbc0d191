// npm run dist [-- ARGUMENTS FOR electron-builder]: builds, then packs the app into release/.
import path from 'node:path'
import { ensureElectron } from './setup/electron.js'
import { main, outputOf, packageFile, run, say } from './setup/shell.js'
import { buildAll } from './setup/steps.js'
import { installDebianPackages } from './setup/system.js'

await main(() => {
  buildAll()
  const electron = ensureElectron()
  const args = process.argv.slice(2)
  if (process.platform === 'linux') {
    // Given the Electron and the 7-Zip that are already here, electron-builder downloads nothing.
    const version = outputOf('env', [
      'ELECTRON_RUN_AS_NODE=1',
      electron,
      '-p',
      'process.versions.electron',
    ])?.trim()
    args.push(`-c.electronDist=${path.dirname(electron)}`, `-c.electronVersion=${version}`)
    installDebianPackages(['p7zip-full'])
    const sevenZip = outputOf('which', ['7za'])?.trim()
    if (sevenZip) process.env.ELECTRON_BUILDER_7ZIP_PATH ??= sevenZip
    // At its usual level 7-Zip's gzip takes many minutes.
    process.env.ELECTRON_BUILDER_COMPRESSION_LEVEL ??= '3'
  }
  say('Packing the app')
  run(process.execPath, [packageFile('electron-builder/cli.js'), ...args])
})
