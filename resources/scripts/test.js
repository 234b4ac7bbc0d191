// npm test [-- SUITE ...]: sets everything up, runs the suites, and ends with the totals.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { packInstallers } from './pack/installers.js'
import { ensureElectron, hasDisplay } from './setup/electron.js'
import { buildNativeTarget, nativeBuildFolder } from './setup/native.js'
import { attempt, main, packageFile, root, say, SetupError } from './setup/shell.js'
import { buildAll } from './setup/steps.js'
import { requireDebianPackages } from './setup/system.js'
import { ensurePythonProgram } from './setup/python.js'

const reports = path.join(root, '.cache/test-reports')

/** @param {string} report */
const vitest = (report) => [
  packageFile('vitest/vitest.mjs'),
  'run',
  `--maxWorkers=${os.availableParallelism()}`,
  '--reporter=default',
  '--reporter=junit',
  `--outputFile.junit=${report}`,
]

/**
 * @param {string} report
 * @param {string[]} args
 * @param {Record<string, string>} [variables]
 */
function playwright(report, args, variables) {
  const command = [packageFile('@playwright/test/cli.js'), 'test', '--reporter=list,junit', ...args]
  const env = { ...process.env, ...variables, PLAYWRIGHT_JUNIT_OUTPUT_FILE: report }
  if (hasDisplay()) return attempt(process.execPath, command, { env })
  requireDebianPackages(['xvfb', 'xauth'], 'Testing the window without a display')
  return attempt('xvfb-run', ['-a', '-s', '-screen 0 1600x1000x24', process.execPath, ...command], { env })
}

/** @param {string[]} ways of getting Latticework */
const installed = (ways) => ['--config=e2e/installed', ...ways.map((way) => `--project=${way}`)]

/**
 * Each runs a suite, writes a JUnit report, and returns its exit status.
 * @type {Record<string, (report: string, electron: string) => number>}
 */
const suites = {
  kernels(report) {
    // This also builds the emulated CUDA addon, which the engine's suite uses.
    buildNativeTarget('latticework_checks')
    const options = [
      '--parallel',
      String(os.availableParallelism()),
      '--output-on-failure',
      '--no-tests=error',
      '--output-junit',
      report,
    ]
    return attempt('ctest', ['--test-dir', nativeBuildFolder, '-C', 'Release', ...options])
  },
  engine: (report) => attempt(process.execPath, vitest(report)),
  // Electron's allocator and buffers differ from Node's, in ways that end the process.
  electron: (report, electron) =>
    attempt(electron, [...vitest(report), 'engine/backend/binding', 'engine/criteria/ctc'], {
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    }),
  window: (report) => playwright(report, []),
  tarball: (report) => playwright(report, installed(['tarball'])),
  git: (report) => playwright(report, installed(['git'])),
  deb(report) {
    const folder = path.join(root, '.cache/test-release')
    fs.rmSync(folder, { recursive: true, force: true })
    packInstallers(['--linux', 'deb', `-c.directories.output=${folder}`])
    return playwright(report, installed(['deb']), { LATTICEWORK_RELEASE: folder })
  },
  release(report) {
    const folder = path.join(root, 'release')
    const names = fs.existsSync(folder) ? fs.readdirSync(folder) : []
    const kinds = names.flatMap((name) => /\.(deb|tar\.gz|AppImage|dmg|exe)$/.exec(name)?.[1] ?? [])
    if (kinds.length === 0) throw new SetupError('release/ has no installers. Run "npm run dist" first.')
    return playwright(report, installed(kinds))
  },
}
/** The others install things, so they run only when named. */
const usualSuites = ['kernels', 'engine', 'electron', 'window']

/**
 * @param {string} report
 * @param {number} status
 */
function countsIn(report, status) {
  const cases = (fs.existsSync(report) ? fs.readFileSync(report, 'utf8') : '').split(/<testcase\b/).slice(1)
  const failed = cases.filter((each) => /<(failure|error)\b/.test(each)).length
  const skipped = cases.filter((each) => /<skipped\b/.test(each)).length
  // A suite that crashes, or finds nothing to run, has failed though none of its tests has.
  const hasBroken = status !== 0 || cases.length === 0
  return { passed: cases.length - failed - skipped, failed: Math.max(failed, Number(hasBroken)), skipped }
}

await main(() => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : usualSuites
  const unknown = names.find((name) => !Object.hasOwn(suites, name))
  if (unknown) throw new SetupError(`No suite "${unknown}". Choose from: ${Object.keys(suites).join(', ')}.`)
  buildAll()
  const electron = ensureElectron()
  if (names.includes('engine') || names.includes('window')) ensurePythonProgram('python')
  fs.rmSync(reports, { recursive: true, force: true })
  fs.mkdirSync(reports, { recursive: true })

  const results = names.map((name) => {
    say(`Testing: ${name}`)
    const [report, started] = [path.join(reports, `${name}.xml`), Date.now()]
    return {
      name,
      ...countsIn(report, suites[name](report, electron)),
      seconds: Math.round((Date.now() - started) / 1000),
    }
  })
  console.table(results)
  /** @param {'passed' | 'failed'} kind */
  const total = (kind) => results.reduce((sum, result) => sum + result[kind], 0)
  console.log(`${total('passed')} passed, ${total('failed')} failed`)
  return Number(total('failed') > 0)
})
