import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { attempt, packageFile, root, run, say, SetupError } from './shell.js'
import { ensureToolchain, installDebianPackages } from './system.js'

export const nativeBuildFolder = path.join(root, 'native/build')

/** @param {string} target */
export function buildNativeTarget(target) {
  const jobs = String(os.availableParallelism())
  run('cmake', ['--build', nativeBuildFolder, '--config', 'Release', '--parallel', jobs, '--target', target])
}

/** Builds the addon into dist/native. */
export function buildAddon() {
  ensureToolchain()
  say('Building the kernels')
  const configured = path.join(nativeBuildFolder, 'configured')
  if (!fs.existsSync(configured)) {
    // Without these, CMake downloads pinned copies.
    const command = installDebianPackages(['libeigen3-dev', 'libhwy-dev', 'libgtest-dev'])
    const cmakeJs = [
      packageFile('cmake-js/bin/cmake-js'),
      'configure',
      '--log-level=error',
      '--directory=native',
    ]
    const addonApi = `--CDNODE_ADDON_API_DIR=${packageFile('node-addon-api')}`
    if (attempt(process.execPath, [...cmakeJs, `--out=${nativeBuildFolder}`, addonApi]) !== 0) {
      const advice = command
        ? `Run:\n  ${command}`
        : 'Install Eigen 3.4, Highway and GoogleTest, or allow their download.'
      throw new SetupError(`CMake could not configure the kernels; its output is above. ${advice}`)
    }
    fs.writeFileSync(configured, '')
  }
  buildNativeTarget('latticework')
  const target = path.join(root, 'dist/native/latticework.node')
  fs.mkdirSync(path.dirname(target), { recursive: true })
  // A running app has the old file mapped, so it is replaced and never written over.
  fs.copyFileSync(path.join(nativeBuildFolder, 'Release/latticework.node'), `${target}.new`)
  fs.renameSync(`${target}.new`, target)
}

/** Builds and runs the C++ tests. `buildAddon` must have run. */
export function testNative() {
  say('Testing the kernels')
  buildNativeTarget('latticework_tests')
  run(path.join(nativeBuildFolder, 'bin/latticework_tests'), ['--gtest_brief=1'])
}
