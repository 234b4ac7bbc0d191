import fs from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { scoreModel } from '../../electron/engine/diagnosis/scores/score-model.ts'
import { openStoredRun } from '../../electron/engine/diagnosis/scores/stored-run.ts'
import { testFolders } from '../../electron/engine/formats/testing/files.ts'
import { projectRoot } from '../support/cli.ts'
import { python, runPython } from '../support/python.ts'
import { toneUtterance } from '../support/tone-speech.ts'

const newFolder = testFolders()

it.skipIf(!python)('our loss on models that PyTorch exported is PyTorch’s own', async () => {
  const { folder, at, put } = newFolder()
  const transcript = 'please enter your number'
  const recording = put('data/u.wav', toneUtterance(1, ['ab', 'cd', 'bad', 'ca', 'bad']).wav)
  put('data/u.txt', 'Please, enter your number.')
  const said = fs
    .readFileSync(path.join(projectRoot, 'resources/demo/train/text'), 'utf8')
    .replace(/^\S+ /gm, '')
  const script = path.join(import.meta.dirname, 'export_models.py')
  const losses = JSON.parse(
    runPython([script, folder, recording, transcript, put('said', said.toLowerCase())]),
  )

  for (const [toolkit, frameSeconds] of Object.entries({ 'hugging-face': 0.02, icefall: 0.04, nemo: 0.08 })) {
    const use = { model: at(`${toolkit}/model.onnx`), data: at('data'), device: 'cpu', threads: 1 }
    const { results } = await scoreModel(use, at(`${toolkit}/run`))
    expect(-results[0].objective / losses[toolkit], toolkit).toBeCloseTo(1, 4)
    expect(openStoredRun(at(`${toolkit}/run`)).clock.shiftSeconds).toBe(frameSeconds)
  }
})
