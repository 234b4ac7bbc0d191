import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { cliScript } from './cli.ts'

export const hasMpirun = spawnSync('mpirun', ['--version']).status === 0

// Shared memory only, and on as few cores as there may be.
const local = [
  ...['--allow-run-as-root', '--oversubscribe', '--bind-to', 'none'],
  ...['--mca', 'pml', 'ob1', '--mca', 'btl', 'self,vader', '--mca', 'mpi_yield_when_idle', '1'],
]

/** Starts a rank for each list of arguments. `ended` gives mpirun's status and output; a job that hangs is ended. */
export function startRanks(commands, env = { CUDA_VISIBLE_DEVICES: '-1' }) {
  const ranks = commands.flatMap((args) => [':', '-n', '1', process.execPath, cliScript, ...args, '--json'])
  const child = spawn('mpirun', [...local, ...ranks.slice(1).map(String)], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 100_000,
  })
  const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]).then(
    ([[status], stdout, stderr]) => ({ status, stdout, stderr, hung: child.killed }),
  )
  return { pid: child.pid, ended }
}

/** Runs ranks that should succeed, and returns their one document. */
export async function ranksJson(commands, env?) {
  const { status, stdout, stderr } = await startRanks(commands, env).ended
  if (status !== 0) throw new Error(`mpirun exited with ${status}:\n${stderr}`)
  return JSON.parse(stdout)
}
