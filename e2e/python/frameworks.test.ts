import fs from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { testFolders } from '../../electron/engine/formats/testing/files.ts'
import { readEpochs, readRecords } from '../../electron/engine/runs/logs.ts'
import { readStatus } from '../../electron/engine/runs/run-folder.ts'
import { python, pythonEnv, runPython } from '../support/python.ts'

const newFolder = testFolders()

it.skipIf(!python)('the callbacks log the losses that Lightning and Hugging Face’s Trainer train on', () => {
  const { folder, at } = newFolder()
  const script = path.join(import.meta.dirname, 'train_with_frameworks.py')
  const seen = JSON.parse(runPython([script, folder], { env: { ...pythonEnv, HF_HUB_OFFLINE: '1' } }))
  for (const name of ['lightning', 'trainer']) {
    const records = [...readRecords(at(name))]
    expect(records.map(({ epoch, key }) => `${epoch} ${key}`).sort()).toEqual(
      [1, 2].flatMap((epoch) => [0, 1, 2, 3, 4, 5].map((number) => `${epoch} u${number}`)),
    )
    expect(records.reduce((sum, { objective }) => sum - objective, 0)).toBeCloseTo(seen[name], 2)
    expect(readEpochs(at(name)).map(({ step }) => step)).toEqual([3, 6])
    expect(readStatus(at(name)).state).toBe('finished')
    expect(fs.readdirSync(at(`${name}/logits`))).not.toEqual([])
  }
})
