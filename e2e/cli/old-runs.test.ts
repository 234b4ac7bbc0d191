// fixtures/run-v1 was written by the first release, and is never regenerated: every later one must open it whole.
import fs from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { inspected } from '../../electron/engine/diagnosis/inspection/testing/inspected.ts'
import { readRecords, runJob, summarizeRun } from '../../electron/engine/index.ts'
import { writeLatticeCorpus } from '../support/lattice-corpus.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()

/** The run was stopped inside the second of its two MMI epochs. Its corpus is made again, wherever there is room. */
function unpackRun() {
  const [folder, corpus] = [newFolder(), newFolder()]
  writeLatticeCorpus(corpus, { utterances: 6 })
  fs.cpSync(path.join(import.meta.dirname, 'fixtures/run-v1'), folder, { recursive: true })
  for (const name of ['job.yaml', 'stages/cross-entropy/setup.json', 'stages/mmi/setup.json']) {
    const file = path.join(folder, name)
    fs.writeFileSync(
      file,
      fs.readFileSync(file, 'utf8').replaceAll('/corpus/', `${corpus.replaceAll('\\', '/')}/`),
    )
  }
  return folder
}

it('a run of format 1 opens, and its checkpoints give the figures that it recorded', async () => {
  const folder = unpackRun()
  expect(summarizeRun(folder)).toMatchObject({
    state: 'stopped',
    stages: [{ epochs: [{}, {}] }, { epochs: [{}] }],
  })
  const { key, step, dengamma } = [...readRecords(folder)].find(({ stage }) => stage === 'mmi')
  const { outcome } = await inspected({ folder, stage: 'mmi', key, step: step - 1 })
  expect(outcome.dengamma).toBeCloseTo(dengamma, 5)
})

it('a run of format 1 resumes', async () => {
  const folder = unpackRun()
  const before = [...readRecords(folder)]
  expect((await runJob({ folder, resume: true })).state).toBe('finished')
  const after = [...readRecords(folder)]
  expect([before.length, after.length]).toEqual([22, 24])
  expect(after.slice(0, 22)).toEqual(before)
})
