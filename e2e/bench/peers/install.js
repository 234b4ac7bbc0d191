// The peers are conda-forge's builds, each in an environment of its own.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { outputOf, run, say, SetupError } from '../../../resources/scripts/setup/shell.js'
import { execute } from '../harness/measure.js'

const packages = { torch: ['pytorch-cpu=2.10', 'numpy'], kaldi: ['kaldi=*=cpu*'] }
const folder = process.env.LATTICEWORK_PEERS ?? path.join(os.homedir(), '.cache/latticework/peers')

export function ensurePeer(peer, mayInstall) {
  const prefix = path.join(folder, peer)
  if (fs.existsSync(path.join(prefix, 'bin'))) return
  if (!mayInstall)
    throw new SetupError(`There is no ${peer} in ${folder}. To install it, run: npm run bench -- --install`)
  if (!outputOf('micromamba', ['--version']))
    throw new SetupError('The peers are installed with micromamba. Put it on the PATH, and run this again.')
  say(`Installing ${peer} in ${prefix}`)
  run('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', ...packages[peer]])
}

/** Builds a source file of this folder against Kaldi's libraries. */
export function compileAgainstKaldi(source, program, libraries) {
  const [include, lib] = ['include', 'lib'].map((name) => path.join(folder, 'kaldi', name))
  run('c++', [
    ...[
      '-std=c++17',
      '-O2',
      '-w',
      '-DKALDI_DOUBLEPRECISION=0',
      '-DHAVE_OPENBLAS',
      '-DOPENFST_VER=10804',
      `-I${include}`,
      `-I${include}/kaldi`,
    ],
    ...[path.join(import.meta.dirname, source), '-o', program, `-L${lib}`, `-Wl,-rpath,${lib}`],
    ...libraries.map((name) => `-lkaldi-${name}`),
    '-lfst',
  ])
}

/** Runs one of a peer's programs, or one built against it, on `threads` threads and as many cores. */
export function runPeer(peer, program, args, { threads = 1, ...options } = {}) {
  const bin = path.join(folder, peer, 'bin')
  const env = { ...process.env, PATH: bin + path.delimiter + process.env.PATH }
  for (const library of ['OMP', 'MKL', 'OPENBLAS']) env[`${library}_NUM_THREADS`] = String(threads)
  // Some machines set these, and they keep OpenBLAS from its best kernels.
  delete env.OPENBLAS_CORETYPE
  delete env.OPENBLAS_L2_SIZE
  return execute(path.resolve(bin, program), args, { cores: threads, env, ...options })
}
