import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { attempt, outputOf, packageFile, root, run, say, SetupError } from './shell.js'
import { ensureToolchain, installDebianPackages } from './system.js'

export const nativeBuildFolder = path.join(root, 'native/build')
export const addonFile = path.join(root, 'dist/native/latticework.node')

/** The addon is configured without the tests, so that it needs no GoogleTest. */
function configureTests() {
  // Without it, CMake downloads a pinned copy.
  installDebianPackages(['libgtest-dev'])
  run('cmake', ['-S', 'native', '-B', nativeBuildFolder, '-DLATTICEWORK_TESTS=ON'])
}

/**
 * `latticework_checks` is all that ctest runs, and the emulated addon. `buildAddon` must have run.
 * @param {string} target
 */
export function buildNativeTarget(target) {
  if (target !== 'latticework') configureTests()
  const jobs = String(os.availableParallelism())
  run('cmake', ['--build', nativeBuildFolder, '--config', 'Release', '--parallel', jobs, '--target', target])
}

/** LATTICEWORK_CUDA=off, or a file .cache/no-cuda, leaves the CUDA back end out even where there is an nvcc. */
function cudaSettings() {
  const { LATTICEWORK_CUDA: wanted = 'on', LATTICEWORK_CUDA_ARCHITECTURES: architectures = '' } = process.env
  const isOff = /^(off|0|no|false)$/i.test(wanted) || fs.existsSync(path.join(root, '.cache/no-cuda'))
  return {
    LATTICEWORK_CUDA: isOff ? 'OFF' : 'ON',
    LATTICEWORK_CUDA_ARCHITECTURES: architectures.trim() || 'all',
  }
}

/** Builds the addon into dist/native. */
export function buildAddon() {
  ensureToolchain()
  say('Building the kernels')
  const configured = path.join(nativeBuildFolder, 'configured')
  const cuda = cudaSettings()
  const settings = JSON.stringify([cuda, outputOf('nvcc', ['--version'])])
  if (!fs.existsSync(configured) || fs.readFileSync(configured, 'utf8') !== settings) {
    // Without it, CMake downloads a pinned copy.
    const command = installDebianPackages(['libhwy-dev'])
    const cmakeJs = [
      packageFile('cmake-js/bin/cmake-js'),
      'configure',
      '--log-level=error',
      '--directory=native',
      '--CDLATTICEWORK_TESTS=OFF',
      ...Object.entries(cuda).map(([name, value]) => `--CD${name}=${value}`),
    ]
    // CMake takes a backslash for an escape.
    const addonApi = `--CDNODE_ADDON_API_DIR=${packageFile('node-addon-api').replaceAll(path.sep, '/')}`
    if (attempt(process.execPath, [...cmakeJs, `--out=${nativeBuildFolder}`, addonApi]) !== 0) {
      const advice = command ? `Run:\n  ${command}` : 'Install Highway 1.0.3 or later, or allow its download.'
      throw new SetupError(`CMake could not configure the kernels; its output is above. ${advice}`)
    }
    fs.writeFileSync(configured, settings)
  }
  try {
    buildNativeTarget('latticework')
  } catch (error) {
    if (!(error instanceof SetupError) || cuda.LATTICEWORK_CUDA === 'OFF') throw error
    throw new SetupError(
      `${error.message}\nIf nvcc failed, set LATTICEWORK_CUDA=off to build for the CPU alone.`,
    )
  }
  const built = path.join(nativeBuildFolder, 'Release/latticework.node')
  // Windows cannot replace a library that a running app has loaded.
  if (fs.existsSync(addonFile) && fs.readFileSync(addonFile).equals(fs.readFileSync(built))) return
  fs.mkdirSync(path.dirname(addonFile), { recursive: true })
  // A running app has the old file mapped, so it is replaced and never written over.
  fs.copyFileSync(built, `${addonFile}.new`)
  fs.renameSync(`${addonFile}.new`, addonFile)
}
