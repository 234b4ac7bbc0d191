// Feeds every parser of ours damaged copies of a good file. A parser may refuse them; it fails by crashing, hanging,
// or throwing anything but an InputError. Each has a process of its own, and the same seed gives the same inputs.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { build } from 'vite'
import { root } from '../../resources/scripts/setup/shell.js'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: 'string', default: '300' },
    jobs: { type: 'string', default: String(os.availableParallelism()) },
    seed: { type: 'string', default: '1' },
  },
})
const [seconds, jobs, seed] = [values.seconds, values.jobs, values.seed].map(Number)
const hangSeconds = 30
/** Inputs that failed are left here. */
const folder = path.join(root, '.cache/fuzz')
const built = path.join(folder, 'build')

// The good files are made by the unit tests' TypeScript, which dist/ lacks.
fs.rmSync(folder, { recursive: true, force: true })
await build({
  configFile: false,
  root,
  logLevel: 'error',
  build: { ssr: 'e2e/bench/fuzz/search.ts', outDir: built, target: 'node20' },
})
const script = path.join(built, 'search.js')
const { parserNames } = await import(script)

async function fuzz(name) {
  const own = path.join(folder, name.replace(/\W+/g, '-'))
  fs.mkdirSync(own)
  const child = fork(script, [name, own, seconds, seed].map(String), {
    execArgv: ['--max-old-space-size=1024'],
  })
  const result = { inputs: 0, accepted: 0, failures: [] }
  // Ticks are counted, so that a search that was suspended has not hung.
  let silentSeconds = 0
  const watchdog = setInterval(() => ++silentSeconds > hangSeconds && child.kill('SIGKILL'), 1000)
  child.on('message', (progress) => {
    Object.assign(result, progress)
    silentSeconds = 0
  })
  const [status] = await once(child, 'close')
  clearInterval(watchdog)
  if (status !== 0) result.failures.push(`${child.killed ? 'hung' : 'crashed'} on the newest input in ${own}`)
  console.log(`| ${name} | ${result.inputs} | ${result.accepted} | ${result.failures.length} |`)
  return result.failures.map((failure) => `${name}: ${failure}`)
}

const waiting = parserNames.filter(
  (name) => positionals.length === 0 || positionals.some((part) => name.includes(part)),
)
if (waiting.length === 0 || !(seconds > 0 && jobs >= 1 && Number.isInteger(seed))) {
  console.error(
    `Usage: fuzz.js [--seconds N] [--jobs N] [--seed N] [NAME...]\nNames: ${parserNames.join(', ')}`,
  )
  process.exit(2)
}
console.log(
  `${waiting.length} parsers, ${seconds} s each\n\n| Parser | Inputs | Accepted | Failures |\n|---|---|---|---|`,
)
const failures = []
await Promise.all(
  Array.from({ length: jobs }, async () => {
    while (waiting.length > 0) failures.push(...(await fuzz(waiting.shift())))
  }),
)
console.log(`\n${failures.join('\n') || 'No crash, hang or stack trace.'}`)
process.exitCode = failures.length > 0 ? 1 : 0
