// Kills a command at random moments, starts it again until it ends, and compares its result with an undisturbed one's.
//   npm run build && node e2e/bench/kills.js [--kills 200] [--signal SIGKILL] [--seed 1] [--cold] -- COMMAND...
// COMMAND is a `train` or an `align` without --out. With --cold, each trial starts with an empty cache. Exits with 1 if
// a result differs, or if a signal that can be caught takes over 10 s.
import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { randomFrom } from '../../dist/electron/engine/backend/random.js'
import { summarizeRun } from '../../dist/electron/engine/index.js'
import { command, lastTensors } from './harness/jobs.js'

const mostStopSeconds = 10
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    kills: { type: 'string', default: '200' },
    signal: { type: 'string', default: 'SIGKILL' },
    seed: { type: 'string', default: '1' },
    cold: { type: 'boolean' },
  },
})
const isTraining = positionals[0] === 'train'
const below = randomFrom(Number(values.seed))
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-kills-'))

/** Runs the command once in a trial's folder. `stopSeconds` is there if the signal was sent. */
async function sitting(trial, signalAtSeconds) {
  const [name, ...rest] = positionals
  const args = [command, name, ...rest, '--out', path.join(trial, 'out'), ...(isTraining ? ['--resume'] : [])]
  const env = { ...process.env, ...(values.cold && { LATTICEWORK_CACHE: path.join(trial, 'cache') }) }
  const start = performance.now()
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'pipe'] })
  let [said, signalledAt] = ['', undefined]
  child.stderr.on('data', (text) => (said += text))
  const signal = () => child.kill(values.signal) && (signalledAt = performance.now())
  const timer = signalAtSeconds === undefined ? undefined : setTimeout(signal, 1000 * signalAtSeconds)
  const [status] = await once(child, 'close')
  clearTimeout(timer)
  if (status !== 0 && signalledAt === undefined) throw new Error(`The command failed in ${trial}:\n${said}`)
  const secondsSince = (moment) => (performance.now() - moment) / 1000
  return {
    isDone: status === 0,
    seconds: secondsSince(start),
    stopSeconds: signalledAt && secondsSince(signalledAt),
  }
}

const digestOf = (content) => createHash('sha256').update(content).digest('hex')

/** By name, a digest of each part of the result. Timings are no part of it. */
function resultOf(trial) {
  const out = path.join(trial, 'out')
  const files = isTraining ? ['records.jsonl', 'steps.jsonl'] : fs.readdirSync(out, { recursive: true })
  const parts = files
    .filter((name) => fs.statSync(path.join(out, name)).isFile())
    .map((name) => [name, digestOf(fs.readFileSync(path.join(out, name)))])
  if (!isTraining) return new Map(parts)
  const figures = JSON.stringify(summarizeRun(out).stages, (key, value) =>
    key === 'seconds' ? undefined : value,
  )
  const tensors = Array.from(lastTensors(out), ([name, { data }]) => [name, digestOf(data)])
  return new Map([...parts, ['figures', digestOf(figures)], ...tensors])
}

const reference = path.join(scratch, 'undisturbed')
const { seconds } = await sitting(reference)
const expected = resultOf(reference)
const tally = { trials: 0, kills: 0, differing: 0, slowestStopSeconds: 0 }
while (tally.kills < Number(values.kills)) {
  const trial = path.join(scratch, `trial-${++tally.trials}`)
  for (let isDone = false; !isDone;) {
    const isDue = tally.kills < Number(values.kills)
    const ended = await sitting(trial, isDue ? (seconds * below(2 ** 20)) / 2 ** 20 : undefined)
    isDone = ended.isDone
    tally.kills += Number(!isDone)
    tally.slowestStopSeconds = Math.max(tally.slowestStopSeconds, ended.stopSeconds ?? 0)
  }
  const found = resultOf(trial)
  const names = new Set([...expected.keys(), ...found.keys()])
  const differences = [...names].filter((name) => expected.get(name) !== found.get(name))
  if (differences.length > 0) console.error(`${trial} differs in ${differences.slice(0, 5).join(', ')}.`)
  else fs.rmSync(trial, { recursive: true })
  tally.differing += Number(differences.length > 0)
}
if (tally.differing === 0) fs.rmSync(scratch, { recursive: true })
console.table([{ undisturbedSeconds: seconds, ...tally }])
process.exitCode = tally.differing === 0 && tally.slowestStopSeconds <= mostStopSeconds ? 0 : 1
