// Speed beside PyTorch and Kaldi, and the budgets that training is held to. docs/performance.md has the method.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { main, root, run, SetupError } from '../../resources/scripts/setup/shell.js'
import { tableHead, tableLine, verdictOf } from './harness/report.js'
import { ensurePeer } from './peers/install.js'

// They import the built engine, so each is loaded only after the build.
const checks = {
  ctc: { peer: 'torch', load: async () => (await import('./checks/ctc.js')).ctc },
  sequence: { peer: 'kaldi', an4: true, load: async () => (await import('./checks/sequence.js')).sequence },
  'cross-entropy': {
    peer: 'torch',
    an4: true,
    load: async () => (await import('./checks/networks.js')).crossEntropy,
  },
  blstm: { peer: 'torch', load: async () => (await import('./checks/networks.js')).blstm },
  features: { peer: 'kaldi', an4: true, load: async () => (await import('./checks/features.js')).features },
}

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
    return { ...values, names: positionals.length > 0 ? positionals : Object.keys(checks) }
  } catch (error) {
    throw new SetupError(`${error.message}\nUsage: ${usage}`)
  }
}

await main(async () => {
  const { names, install, rounds, 'no-build': noBuild } = readArguments()
  const chosen = names.map((name) => checks[name])
  const an4 = path.resolve(root, process.env.LATTICEWORK_REFERENCE_DATA ?? '../shared', 'an4')
  if (chosen.some((check) => check.an4) && !fs.existsSync(an4))
    throw new SetupError(
      `These checks need AN4 in ${an4}; see docs/development.md. Or name others:\n${usage}`,
    )
  for (const { peer } of chosen) if (peer) ensurePeer(peer, install)
  if (!noBuild) {
    const parts = [
      'packages',
      'native',
      'engine',
      ...(names.includes('window') ? ['window', 'electron'] : []),
    ]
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
    for (const { load } of chosen) {
      for await (const row of (await load())({ an4, cache, scratch, rounds: Number(rounds) })) {
        console.log(tableLine(row))
        verdicts.push(verdictOf(row))
      }
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true })
  }
  return verdicts.every((verdict) => verdict === 'met') ? 0 : 1
})
