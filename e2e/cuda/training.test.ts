import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { loadAddon } from '../../electron/engine/backend/addon.ts'
import { readStatus } from '../../electron/engine/runs/run-folder.ts'
import { latticework, latticeworkJson } from '../support/cli.ts'
import { canEmulateGpu, emulatedGpu, requireEmulatedGpu } from '../support/emulated-gpu.ts'
import { writeLatticeCorpus } from '../support/lattice-corpus.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const { files, text } = writeLatticeCorpus(newFolder(), { utterances: 8 })

const sgd = { kind: 'sgd', rate: 0.002, momentum: 0.5 }
const adam = { kind: 'adam', rate: 0.02 }
const stage = (kind, optimizer, more = {}) => ({
  name: kind,
  criterion: { kind },
  epochs: 2,
  minibatch: { mode: 'utterances', utterances: 4 },
  optimizer,
  ...more,
})

const jobs = {
  'a DNN with cross entropy, MMI, sMBR and beam': {
    corpus: files,
    reader: { context: [1, 1] },
    model: { kind: 'dnn', layers: 2, width: 24, activation: 'sigmoid' },
    stages: [
      stage('cross-entropy', adam, { minibatch: { mode: 'frames', frames: 64 } }),
      stage('boosted-mmi', sgd, { criterion: { kind: 'boosted-mmi', realign: true } }),
      stage('smbr', sgd),
      stage('beam', sgd, { epochs: 1 }),
    ],
  },
  'a BLSTM with CTC': {
    corpus: { features: files.features, transcripts: text },
    model: { kind: 'blstm', layers: 1, width: 12, subsampling: 2 },
    stages: [stage('ctc', adam)],
  },
  'a Conformer with CTC, in float64': {
    precision: 'float64',
    corpus: { features: files.features, transcripts: text },
    model: { kind: 'conformer', layers: 1, width: 8, heads: 2, expansion: 2, reach: 2, subsampling: 2 },
    stages: [stage('ctc', sgd, { epochs: 1 })],
  },
  'a TDNN with dropout, in float64': {
    precision: 'float64',
    corpus: { features: files.features, transcripts: text },
    model: { kind: 'tdnn', layers: 2, width: 16, dropout: 0.2 },
    stages: [stage('ctc', adam, { criterion: { kind: 'ctc', priorScale: 0.3 } })],
  },
}

function trainCommand(job, device) {
  const folder = newFolder()
  fs.writeFileSync(path.join(folder, 'job.yaml'), JSON.stringify(job))
  const run = path.join(folder, 'run')
  return {
    run,
    args: ['train', path.join(folder, 'job.yaml'), '--out', run, '--device', device, '--threads', 1],
  }
}

function recordsOf(job, device, env = {}) {
  const { run, args } = trainCommand(job, device)
  latticeworkJson(args, { env: { ...process.env, ...env } })
  expect(readStatus(run).device).toContain(device.toUpperCase())
  return latticeworkJson(['export', run]).records
}

function describeTraining(env) {
  it.each(Object.keys(jobs))('trains %s as the CPU does', (name) => {
    const expected = recordsOf(jobs[name], 'cpu')
    const records = recordsOf(jobs[name], 'cuda', env)
    const placeOf = ({ stage, epoch, key, frames }) => [stage, epoch, key, frames]
    expect(records).toHaveLength(8 * jobs[name].stages.reduce((sum, { epochs }) => sum + epochs, 0))
    expect(records.map(placeOf)).toEqual(expected.map(placeOf))
    const tolerance = jobs[name].precision === 'float64' ? 1e-9 : 1e-4
    records.forEach(({ objective }, index) => {
      expect(objective).toEqual(expect.any(Number))
      expect(Math.abs(objective - expected[index].objective)).toBeLessThan(
        tolerance * (1 + Math.abs(objective)),
      )
    })
  })
}

describe.skipIf(!canEmulateGpu)('on the emulator', () => {
  beforeAll(requireEmulatedGpu)
  describeTraining(emulatedGpu)

  it('names the minibatch that does not fit, and the run resumes from its checkpoint', () => {
    const job = {
      corpus: files,
      model: { kind: 'dnn', layers: 1, width: 4096 },
      stages: [stage('cross-entropy', sgd, { epochs: 1, minibatch: { mode: 'utterances', utterances: 8 } })],
    }
    const { run, args } = trainCommand(job, 'cuda')
    const failed = latticework(args, {
      env: { ...process.env, ...emulatedGpu, LATTICEWORK_EMULATOR_MIB: '10' },
    })
    expect(failed.status).toBe(1)
    expect(failed.stderr).toMatch(/Out of GPU memory: \d+ MiB more are needed/)
    expect(failed.stderr).toMatch(/utt00\d/)
    expect(failed.stderr).not.toMatch(/^\s+at /m)
    expect(latticeworkJson(['train', '--out', run, '--resume', '--device', 'cpu']).state).toBe('finished')
  })
})

describe.skipIf(!loadAddon().findGpu().found)('on this machine’s GPU', () => describeTraining({}))
