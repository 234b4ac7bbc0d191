// Kills a command at random moments, starts it again until it ends, and compares its result with an undisturbed one's.
import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { randomFrom } from '../../../dist/electron/engine/backend/random.js'
import { summarizeRun } from '../../../dist/electron/engine/index.js'
import { command, lastTensors } from './jobs.js'

const isTraining = ([name]) => name === 'train'

/** Runs the command once in a trial's folder, with the trial's own cache. `stopSeconds` is there if it was signalled. */
async function sitting(words, trial, { signal, afterSeconds } = {}) {
  const args = [
    command,
    ...words,
    '--out',
    path.join(trial, 'out'),
    ...(isTraining(words) ? ['--resume'] : []),
  ]
  const env = { ...process.env, LATTICEWORK_CACHE: path.join(trial, 'cache') }
  const start = performance.now()
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'pipe'] })
  let [said, signalledAt] = ['', undefined]
  child.stderr.on('data', (text) => (said += text))
  const send = () => child.kill(signal) && (signalledAt = performance.now())
  const timer = signal && setTimeout(send, 1000 * afterSeconds)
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
function resultOf(words, trial) {
  const out = path.join(trial, 'out')
  const files = isTraining(words)
    ? ['records.jsonl', 'steps.jsonl']
    : fs.readdirSync(out, { recursive: true })
  const parts = files
    .filter((name) => fs.statSync(path.join(out, name)).isFile())
    .map((name) => [name, digestOf(fs.readFileSync(path.join(out, name)))])
  if (!isTraining(words)) return new Map(parts)
  const figures = JSON.stringify(summarizeRun(out).stages, (key, value) =>
    key === 'seconds' ? undefined : value,
  )
  const tensors = Array.from(lastTensors(out), ([name, { data }]) => [name, digestOf(data)])
  return new Map([...parts, ['figures', digestOf(figures)], ...tensors])
}

/**
 * `words` are a `train` or an `align` without --out. It gets each of `signals` once. A trial that differs is left in
 * `folder`, and named in `differences`.
 */
export async function killTrials(words, signals, folder) {
  const below = randomFrom(1)
  const undisturbed = path.join(folder, 'undisturbed')
  const { seconds } = await sitting(words, undisturbed)
  const expected = resultOf(words, undisturbed)
  const waiting = [...signals]
  const tally = { trials: 0, differences: [], slowestStopSeconds: 0 }
  while (waiting.length > 0) {
    const trial = path.join(folder, `trial-${++tally.trials}`)
    // Sittings start short, so that a trial is killed many times, and grow, so that it ends.
    for (let longest = seconds / 3; ; longest *= 1.15) {
      const afterSeconds = (longest * below(2 ** 20)) / 2 ** 20
      const { isDone, stopSeconds = 0 } = await sitting(words, trial, { signal: waiting[0], afterSeconds })
      tally.slowestStopSeconds = Math.max(tally.slowestStopSeconds, stopSeconds)
      if (isDone) break
      waiting.shift()
    }
    const found = resultOf(words, trial)
    const names = new Set([...expected.keys(), ...found.keys()])
    const differing = [...names].filter((name) => expected.get(name) !== found.get(name))
    if (differing.length > 0)
      tally.differences.push(`${trial} differs in ${differing.slice(0, 5).join(', ')}.`)
    else fs.rmSync(trial, { recursive: true })
  }
  return tally
}
