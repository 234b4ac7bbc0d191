import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { readRecords } from '../../electron/engine/runs/logs.ts'
import { cliScript, latticeworkJson } from '../support/cli.ts'
import { writeLatticeCorpus } from '../support/lattice-corpus.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
// 25 utterances leave one rank with nothing in each epoch's last minibatch.
const { files, settings } = writeLatticeCorpus(newFolder(), { utterances: 25 })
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
    const [folder, broken] = [newFolder(), path.join(newFolder(), 'toc')]
    fs.writeFileSync(broken, '')
    // Only the second rank's lattices are missing, so the first is left waiting for it in the second stage.
    const failed = mpirun(trainInto(folder), [...trainInto(folder), `lattices=${broken}`])
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining(broken) })
    expect(
      JSON.parse(mpirun([...trainInto(folder), `lattices=${files.lattices}`, '--resume']).stdout).state,
    ).toBe('finished')
  })
})
