import { spawnSync } from 'node:child_process'
import path from 'node:path'
import { pythonProgram } from '../../resources/scripts/setup/python.js'
import { projectRoot } from './cli.ts'

/** With PyTorch. `npm test` installs it where there is micromamba; without it, its tests are skipped. */
export const python = pythonProgram('python')

export const pythonEnv = {
  ...process.env,
  PYTHONPATH: path.join(projectRoot, 'resources/python'),
  // Compiled files would otherwise land in the checkout.
  PYTHONPYCACHEPREFIX: python && path.join(python, '../../bytecode'),
  OMP_NUM_THREADS: '1',
  OPENBLAS_NUM_THREADS: '1',
}

/** Runs Python, which should succeed, and returns what it printed. */
export function runPython(args, options = {}) {
  const { status, stdout, stderr } = spawnSync(python, args, { encoding: 'utf8', env: pythonEnv, ...options })
  if (status !== 0) throw new Error(`Python exited with ${status}:\n${stderr}`)
  return stdout
}
