// Speed beside PyTorch and Kaldi, and the budgets that training is held to. docs/reference/performance.md has the method.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { main, root, run, SetupError } from '../../resources/scripts/setup/shell.js'
import { tableHead, tableLine, verdictOf } from './harness/report.js'
import { ensurePeer } from './peers/install.js'

/** What each needs. A check is the default export of checks/NAME.js, which can be loaded only after the build. */
const checks = {
  ctc: ['torch'],
  sequence: ['kaldi', 'an4'],
  'lf-mmi': ['kaldi', 'librispeech'],
  'cross-entropy': ['torch', 'an4'],
  blstm: ['torch'],
  features: ['kaldi', 'an4'],
  shares: ['torch', 'an4'],
  threads: ['an4'],
  'live-window': ['an4', 'app'],
  memory: ['an4'],
  growth: [],
  kills: [],
  aligner: ['librispeech'],
  spelling: ['librispeech'],
  recognition: ['librispeech'],
  products: ['librispeech'],
  'features-at-scale': ['librispeech'],
}
/** These two train for long, so they run only when they are named. */
const usualChecks = Object.keys(checks).filter((name) => !['recognition', 'products'].includes(name))

const usage = `npm run bench -- [--install] [--rounds N] [--no-build] [${Object.keys(checks).join(' ')}]`

function readArguments() {
  const options = {
    install: { type: 'boolean' },
    rounds: { type: 'string', default: '3' },
    'no-build': { type: 'boolean' },
  }
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true })
    const unknown = positionals.find((name) => !Object.hasOwn(checks, name))
    if (unknown) throw new Error(`There is no check "${unknown}".`)
    if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds takes a whole number, 1 or more.')
    return { ...values, names: positionals.length > 0 ? positionals : usualChecks }
  } catch (error) {
    throw new SetupError(`${error.message}\nUsage: ${usage}`)
  }
}

await main(async () => {
  const { names, install, rounds, 'no-build': noBuild } = readArguments()
  const needs = new Set(names.flatMap((name) => checks[name]))
  const an4 = path.resolve(root, process.env.LATTICEWORK_REFERENCE_DATA ?? '../shared', 'an4')
  if (needs.has('an4') && !fs.existsSync(an4))
    throw new SetupError(
      `These checks need AN4 in ${an4}; see docs/development.md. Or name others:\n${usage}`,
    )
  const librispeech = path.join(an4, '../librispeech')
  if (needs.has('librispeech') && !fs.existsSync(librispeech))
    throw new SetupError(
      `These checks need ${librispeech}; see docs/development.md. Or name others:\n${usage}`,
    )
  for (const peer of ['torch', 'kaldi']) if (needs.has(peer)) ensurePeer(peer, install)
  if (!noBuild) {
    const parts = ['packages', 'native', 'engine', ...(needs.has('app') ? ['window', 'electron'] : [])]
    run(process.execPath, ['resources/scripts/build.js', ...parts], { stdio: ['ignore', 2, 2] })
  }

  const cache = path.join(root, '.cache/bench')
  fs.mkdirSync(cache, { recursive: true })
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-bench-'))
  const { openDevice } = await import('../../dist/electron/engine/index.js')
  const device = openDevice({ device: 'cpu' })
  console.log(
    `${os.cpus()[0].model}, ${device.description}, load ${os.loadavg()[0].toFixed(1)}\n\n${tableHead}`,
  )
  device.close()
  const verdicts = []
  try {
    for (const name of names) {
      const { default: check } = await import(`./checks/${name}.js`)
      for await (const row of check({ an4, librispeech, cache, scratch, rounds: Number(rounds) })) {
        console.log(tableLine(row))
        verdicts.push(verdictOf(row))
      }
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true })
  }
  return verdicts.every((verdict) => verdict === 'met') ? 0 : 1
})
