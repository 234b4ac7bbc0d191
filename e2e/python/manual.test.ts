import fs from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { testFolders } from '../../electron/engine/formats/testing/files.ts'
import { readEpochs, readRecords } from '../../electron/engine/runs/logs.ts'
import { projectRoot } from '../support/cli.ts'
import { followPage } from '../support/page-commands.ts'
import { codeBlocksOf } from '../support/pages.ts'
import { python, runPython } from '../support/python.ts'
import { writeToneModel } from '../support/tone-model.ts'
import { writeToneFolder } from '../support/tone-speech.ts'

const page = 'docs/tasks/pytorch.md'
const newFolder = testFolders()

it.skipIf(!python)(
  'the PyTorch example learns, and the page’s code and commands go on from it',
  { timeout: 400_000 },
  () => {
    const { folder, at, put } = newFolder()
    writeToneFolder(at('corpus'), 12, 1)
    writeToneModel(at('export'))
    const example = fs.readFileSync(path.join(projectRoot, 'docs/examples/train_pytorch.py'), 'utf8')
    const blocks = codeBlocksOf(page).flatMap(({ language, code }) => (language === 'python' ? code : []))
    runPython([put('page.py', [example, ...blocks].join('\n')), 'corpus', 'runs/example', '12'], {
      cwd: folder,
    })
    const epochs = readEpochs(at('runs/example'))
    expect(epochs.at(-1).objective).toBeGreaterThan(epochs[0].objective / 2)

    expect(followPage(page, folder)).toMatch(/WER 0\.0+%/)
    expect(fs.readFileSync(at('records.csv'), 'utf8').trim().split('\n')).toHaveLength(5)
    // Our loss on the dumps is the one that PyTorch logged.
    const [logged, dumped] = ['mine', 'dumps'].map((run) =>
      Array.from(readRecords(at(`runs/${run}`)), ({ objective }) => objective).sort((a, b) => a - b),
    )
    expect(dumped).toEqual(logged.map((objective) => expect.closeTo(objective, 3)))
  },
)
