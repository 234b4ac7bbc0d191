// The full hybrid recipe on AN4: word errors, training time, word starts and decoding speed.
//   npm run build && node e2e/bench/hybrid.js AN4 RUN
// AN4 is the corpus's folder. An existing RUN is resumed, and its training is not timed. Exits with 1 if a target is missed.
import fs from 'node:fs'
import path from 'node:path'
import { an4Settings, medianWordStartError } from '../support/an4-hybrid.js'
import { latticework } from './harness/jobs.js'

const [an4, run] = process.argv.slice(2)
const dev = ['--data', path.join(an4, 'dev')]
const devSeconds = 330

function timed(...args) {
  const start = performance.now()
  const output = latticework(args, { stdio: ['ignore', 'pipe', 'inherit'] })
  return { ...output, seconds: (performance.now() - start) / 1000 }
}

const isNew = !fs.existsSync(run)
const training = timed(
  'train',
  'hybrid',
  '--out',
  run,
  '--resume',
  '--threads',
  '2',
  '--set',
  ...an4Settings(an4),
)
const decoding = timed('decode', run, ...dev, '--merge-homophones', '--threads', '1')
timed('align', run, ...dev, '--out', path.join(run, 'aligned'), '--format', 'ctm')
const { medianMs } = medianWordStartError(an4, path.join(run, 'aligned/alignment.ctm'))

const rows = [
  {
    figure: `dev WER %, O = OH (${decoding.interval.map((end) => end.toFixed(1)).join(' to ')})`,
    value: decoding.wer,
    most: 7,
  },
  ...(isNew ? [{ figure: 'minutes of training on 2 threads', value: training.seconds / 60, most: 20 }] : []),
  { figure: 'median word start error, ms', value: medianMs, most: 30 },
  {
    figure: 'decoding time as a share of real time, 1 thread',
    value: decoding.seconds / devSeconds,
    most: 1 / 50,
  },
]
console.table(rows)
process.exitCode = rows.every(({ value, most }) => value <= most) ? 0 : 1
