import { spawnSync } from 'node:child_process'
import { describe, expect, it } from 'vitest'
import { readRecords } from '../../electron/engine/runs/logs.ts'
import { cliScript, latticeworkJson } from '../support/cli.ts'
import { writeLatticeCorpus } from '../support/lattice-corpus.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
// 25 utterances leave one rank with nothing in each epoch's last minibatch.
const { settings } = writeLatticeCorpus(newFolder(), { utterances: 25 })
const trainInto = (folder) => [
  'train',
  'htk-mmi',
  '--out',
  folder,
  '--device',
  'cpu',
  '--set',
  ...settings,
  'model.width=32',
  'epochs=2',
]
// Shared memory only, and on as few cores as there may be.
const local = [
  '--allow-run-as-root',
  '--oversubscribe',
  '--mca',
  'btl',
  'self,vader',
  '--mca',
  'mpi_yield_when_idle',
  '1',
]
const rank = (args) => ['-n', '1', process.execPath, cliScript, ...args, '--json']
const mpirun = (first, second = first) =>
  spawnSync('mpirun', [...local, ...rank(first), ':', ...rank(second)], {
    encoding: 'utf8',
    env: { ...process.env, CUDA_VISIBLE_DEVICES: '-1' },
    timeout: 100_000,
  })

describe.skipIf(spawnSync('mpirun', ['--version']).status !== 0)('two ranks under mpirun', () => {
  it('train as one process does, into one folder, and print one document', () => {
    const alone = latticeworkJson(trainInto(newFolder()))
    const { status, stdout, stderr } = mpirun(trainInto(newFolder()))
    expect(status, stderr).toBe(0)
    const together = JSON.parse(stdout)
    expect(together.device).toMatch(/^2 x CPU/)
    const objectivesOf = ({ stages }) =>
      stages.flatMap(({ epochs }) => epochs.map(({ objective }) => objective))
    expect(objectivesOf(together)).toEqual(
      objectivesOf(alone).map((objective) => expect.closeTo(objective, 4)),
    )
    const namesOf = ({ folder }) =>
      [...readRecords(folder)].map(({ stage, epoch, key }) => `${stage} ${epoch} ${key}`).sort()
    expect(namesOf(together)).toEqual(namesOf(alone))
  })

  it('end when one of them fails, and can be resumed', () => {
    const folder = newFolder()
    // The second rank finds no GPU, which leaves the first waiting for it.
    const failed = mpirun(trainInto(folder), [...trainInto(folder), '--device', 'cuda'])
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(/CUDA|NVIDIA/i) })
    expect(JSON.parse(mpirun([...trainInto(folder), '--resume']).stdout).state).toBe('finished')
  })
})
