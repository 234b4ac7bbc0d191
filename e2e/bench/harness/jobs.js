// Our side of a comparison is a real job, run by the real command.
import fs from 'node:fs'
import path from 'node:path'
import { readCheckpoint } from '../../../dist/electron/engine/runs/checkpoints.js'
import { readEpochs } from '../../../dist/electron/engine/runs/logs.js'
import { listCheckpoints } from '../../../dist/electron/engine/runs/run-folder.js'
import { root } from '../../../resources/scripts/setup/shell.js'
import { execute } from './measure.js'

export const command = path.join(root, 'electron/cli/latticework.js')

/** What the command prints with --json. `options` are those of `execute`. */
export const latticework = (args, options) =>
  JSON.parse(execute(process.execPath, [command, ...args, '--json'], options).stdout)

export function writeJob(folder, job) {
  const file = path.join(folder, `${job.name}.yaml`)
  fs.writeFileSync(file, JSON.stringify({ device: 'cpu', ...job }))
  return file
}

/** `seconds` and `frames` are those of the run's own epoch records, from epoch `firstTimed` on. */
export function timesOf(run, firstTimed = 1) {
  const epochs = readEpochs(run)
  const sum = (key) => epochs.slice(firstTimed - 1).reduce((total, epoch) => total + epoch[key], 0)
  return { run, epochs, seconds: sum('seconds'), frames: sum('frames') }
}

/** Trains in `folder`, on as many cores as the job has threads. */
export function train(folder, job, firstTimed) {
  const run = path.join(folder, job.name)
  fs.rmSync(run, { recursive: true, force: true })
  const { seconds } = execute(process.execPath, [command, 'train', writeJob(folder, job), '--out', run], {
    cores: job.threads,
  })
  return { ...timesOf(run, firstTimed), commandSeconds: seconds }
}

export const firstCheckpoint = (run) => listCheckpoints(run)[0].file
export const lastTensors = (run) => readCheckpoint(listCheckpoints(run).at(-1).file).tensors

/** Like `train`, but gives what sides/profiled-job.js saw. */
export function profile(folder, job) {
  const run = path.join(folder, job.name)
  fs.rmSync(run, { recursive: true, force: true })
  const script = path.join(import.meta.dirname, '../sides/profiled-job.js')
  return JSON.parse(
    execute(process.execPath, [script, writeJob(folder, job), run], { cores: job.threads }).stdout,
  )
}
