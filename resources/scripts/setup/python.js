// The Python that checks resources/python and runs its tests: conda-forge's, in an environment of its own.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { attempt, cacheFolder, outputOf, say, SetupError } from './shell.js'

const packages = [
  'python=3.12',
  'pytorch=2.10=cpu_generic*',
  'numpy',
  'onnx',
  'sentencepiece',
  'lightning',
  'transformers',
  'accelerate',
  'ruff',
  'mypy',
]
/** Another list gets another environment. */
const prefix = path.join(
  cacheFolder,
  `python-${createHash('sha256').update(packages.join()).digest('hex').slice(0, 8)}`,
)

/** What is linted and type-checked. */
export const pythonSources = ['resources/python', 'docs/examples/train_pytorch.py']

/** @param {string} name */
export function pythonProgram(name) {
  const file = path.join(prefix, 'bin', name)
  return fs.existsSync(file) ? file : undefined
}

/**
 * Installs the environment if need be. A machine with no micromamba does without, unless LATTICEWORK_NEEDS_PYTHON is set.
 * @param {string} name of one of its programs
 */
export function ensurePythonProgram(name) {
  if (!pythonProgram(name) && process.platform !== 'win32' && outputOf('micromamba', ['--version'])) {
    say(`Installing Python, PyTorch, ruff and mypy in ${prefix}`)
    attempt('micromamba', ['create', '-y', '-q', '--no-pyc', '-p', prefix, '-c', 'conda-forge', ...packages])
  }
  const found = pythonProgram(name)
  if (found) return found
  const problem = 'The Python files are neither checked nor tested. Put micromamba on the PATH.'
  if (process.env.LATTICEWORK_NEEDS_PYTHON) throw new SetupError(problem)
  say(problem)
  return undefined
}
