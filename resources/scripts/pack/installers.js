// Runs electron-builder on what has been built.
import fs from 'node:fs'
import path from 'node:path'
import { ensureElectron, isOfficial } from '../setup/electron.js'
import { addonFile } from '../setup/native.js'
import { outputOf, packageFile, run, say, SetupError } from '../setup/shell.js'
import { installDebianPackages } from '../setup/system.js'
import { deviceCodeIn } from './device-code.js'

/** The driver assembles this for every GPU that has no machine code of its own in the addon. */
const codeForAnyGpu = 'compute_75'

/** @param {string} [addon] */
export function requireDeviceCode(addon = addonFile) {
  const code = deviceCodeIn(fs.readFileSync(addon))
  if (!code.includes(codeForAnyGpu)) {
    throw new SetupError(
      'The addon has no CUDA device code, so these installers could not use a GPU. Put nvcc 12 or later on the ' +
        'PATH, with LATTICEWORK_CUDA unset and no .cache/no-cuda, or ask for installers for the CPU alone:\n' +
        '  npm run dist -- --without-cuda',
    )
  }
  say(`The addon has CUDA device code for ${code.join(', ')}`)
}

/**
 * Those of the Linux targets that can be made here.
 * @param {string} electron
 */
function linuxTargets(electron) {
  const targets = ['tar.gz']
  if (outputOf('dpkg-deb', ['--version'])) targets.push('deb')
  else say('Leaving out the deb, which needs dpkg-deb')
  if (isOfficial(electron) || process.env.APPIMAGE_TOOLS_PATH) targets.push('AppImage')
  else
    say('Leaving out the AppImage, whose runtime is a download like Electron. "-- --linux AppImage" tries it')
  return targets
}

/**
 * Given the Electron and the tools that are already here, the deb and the tar.gz need no download.
 * @param {string} electron
 * @param {string[]} args
 */
function linuxArguments(electron, args) {
  installDebianPackages(['p7zip-full', 'dpkg-dev'])
  const sevenZip = outputOf('which', ['7za'])?.trim()
  if (sevenZip) process.env.ELECTRON_BUILDER_7ZIP_PATH ??= sevenZip
  process.env.CUSTOM_FPM_PATH = path.join(import.meta.dirname, 'deb.js')
  // At its usual level 7-Zip's gzip takes many minutes.
  process.env.ELECTRON_BUILDER_COMPRESSION_LEVEL ??= '3'
  const version = outputOf('env', ['ELECTRON_RUN_AS_NODE=1', electron, '-p', 'process.versions.electron'])
  const namesTargets = args.some((arg) => /^(--linux|-l|--dir)(=|$)/.test(arg))
  return [
    `-c.electronDist=${path.dirname(electron)}`,
    `-c.electronVersion=${version?.trim()}`,
    ...(namesTargets ? [] : ['--linux', ...linuxTargets(electron)]),
  ]
}

/** Apple's processors run nothing that is unsigned, so without a certificate the signature is an ad hoc one. */
function macArguments() {
  const hasCertificate = process.env.CSC_LINK || process.env.CSC_NAME
  return hasCertificate ? [] : ['-c.mac.identity=-', '-c.mac.hardenedRuntime=false']
}

/** @param {string[]} args for electron-builder */
export function packInstallers(args) {
  const electron = ensureElectron()
  const own = [
    ...(process.platform === 'linux' ? linuxArguments(electron, args) : []),
    ...(process.platform === 'darwin' ? macArguments() : []),
  ]
  say('Packing the app')
  run(process.execPath, [packageFile('electron-builder/cli.js'), ...args, '--publish=never', ...own])
}
