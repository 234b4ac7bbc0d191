// What people who train in PyTorch bring: dumps with their tokens, an exported model, and a loop that logs.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { writeNpyMatrix } from '../../electron/engine/formats/npy.ts'
import { testSignal, wavBytes, writeFiles } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { sentencePieceBytes } from '../../electron/engine/formats/testing/sentencepiece.ts'
import { python, pythonEnv } from '../support/python.ts'
import { writeToneModel } from '../support/tone-model.ts'
import { writeToneFolder } from '../support/tone-speech.ts'
import { storyInApp } from './support/app.ts'
import { expectOpen, expectPainted, labelsOf, track } from './support/drawn.ts'

const pieces = { '<unk>': 0, '▁the': -1, '▁cat': -2, '▁b': -3, oat: -4 }
const story = storyInApp()
const file = (name) => path.join(story.folder, name)
const sentence = 'the cat the boat '.repeat(20).trim()

async function inspect(fields) {
  for (const [name, value] of Object.entries(fields)) await story.app.field(name).fill(value)
  await story.app.button('Inspect').click()
}

async function openRow(key) {
  await story.app.page.getByTestId('utterance-row').filter({ hasText: key }).first().click()
  await expectOpen(story.app.page, key)
}

test('a folder of word-piece dumps opens with its blank and its frame rate worked out', async () => {
  const { app } = story
  // Five pieces, and then NeMo's blank, which the tokens leave out.
  const best = Array.from({ length: 20 }, () => [1, 2, 1, 3, 4].flatMap((piece) => [piece, 5, 5])).flat()
  const data = new Float32Array(6 * best.length).map((_, at) =>
    best[Math.floor(at / 6)] === at % 6 ? 15 : 0,
  )
  for (const key of ['long', 'mixed-up', 'third'])
    writeNpyMatrix(file(`dumps/${key}.npy`), { rows: best.length, cols: 6, data })
  writeFiles(story.folder, {
    'bpe.model': sentencePieceBytes(pieces),
    'logits.pt': `PK\x03\x04${'\0'.repeat(26)}logits/data.pkl`,
    text: ['long', 'mixed-up', 'third'].map((key) => `${key} ${sentence}\n`).join(''),
    'audio/long.wav': wavBytes(testSignal(192_000)),
    'audio/third.wav': wavBytes(testSignal(192_000)),
    'audio/mixed-up.wav': wavBytes(testSignal(32_000)),
  })
  await app.drop([file('dumps')])
  await expect(app.field('scores')).toHaveValue(file('dumps'))
  await inspect({
    scores: file('logits.pt'),
    transcripts: file('text'),
    tokens: file('bpe.model'),
    audio: file('audio'),
  })
  await expect(app.page.getByRole('alert')).toContainText('numpy.save')
  await inspect({ scores: file('dumps'), frameMs: '10' })
  await expect(app.page.getByRole('alert')).toContainText('about 40 ms, not 10 ms')
  await inspect({ frameMs: '' })

  await openRow('mixed-up')
  await expect(app.page.getByText(/The recording lasts 2.00 s, but the scores cover 12.00 s/)).toBeVisible()
  await openRow('long')
  await expect(app.page.getByTestId('recognised')).toHaveText(sentence)
  const transcript = app.page.getByLabel('Transcript')
  await expect(transcript).toHaveValue(sentence)
  expect(
    await transcript.evaluate((box) => [
      box.scrollWidth - box.clientWidth,
      box.scrollHeight - box.clientHeight,
    ]),
  ).toEqual([0, 0])
})

test('dumps of phones open with a lexicon', async () => {
  const { app } = story
  writeNpyMatrix(file('hi.npy'), { rows: 3, cols: 3, data: Float32Array.of(0, 9, 0, 0, 0, 9, 9, 0, 0) })
  writeFiles(story.folder, { 'hi.txt': 'hi Hi!', phones: '<blk> 0\nHH 1\nAY 2\n', lexicon: 'HI HH AY\n' })
  await app.drop([file('hi.npy')])
  await inspect({ transcripts: file('hi.txt'), tokens: file('phones'), lexicon: file('lexicon') })
  await openRow('hi')
  await expect.poll(() => labelsOf(app.page, 'aligned-phones')).toEqual(['HH', 'AY'])
})

test('an ONNX model dropped with a corpus shows what it hears', async () => {
  const { app } = story
  writeToneModel(file('model'))
  const [[key, { words }]] = writeToneFolder(file('tones'), 5, 1)
  await app.setTheme('Dark')
  await app.drop([file('model/model.onnx'), file('tones')])
  await expect(app.field('data')).toHaveValue(file('tones'))
  await app.expectAccessible()
  await inspect({})
  await expect(app.page.getByTestId('objective-plot')).toHaveAttribute('data-points', '5')
  await openRow(key)
  await expect(app.page.getByTestId('recognised')).toHaveText(words.join(' ').toUpperCase())
  await expectPainted(app.page, 'waveform', 'spectrogram')
  await expect(track(app.page, 'posteriors').locator('canvas')).toBeVisible()
})

test('recordings are aligned with an ONNX model from the Model menu', async () => {
  const { app } = story
  const [[key, { words }]] = writeToneFolder(file('to-align'), 1, 2)
  await app.page.getByRole('navigation').getByRole('button', { name: /Align/ }).click()
  await app.willPick(file('model/model.onnx'))
  await app.button('Model: English').click()
  await app.page.getByRole('menuitem', { name: 'An ONNX model…' }).click()
  await expect(app.button('Model: model.onnx')).toBeVisible()
  await app.drop([file('to-align')])
  await expectOpen(app.page, key)
  expect(await labelsOf(app.page, 'tier-words')).toEqual(words)
  await app.save('Save TextGrid', undefined, 'aligned.TextGrid')
})

const loop = `
import sys
import numpy as np
from latticework_log import Run
said = np.eye(4)[[0, 2, 0, 3, 0, 0, 1, 0, 3, 0] + [0] * 15] * 9
keys = [f"u{number}" for number in range(30)]
with Run(sys.argv[1], tokens=["<blk>", "|", "a", "b"], blank=0, frame_seconds=0.04) as run:
    for epoch in range(3):
        run.log(epoch=epoch, step=epoch + 1, keys=keys, losses=[40 if key == "u7" else 2 - epoch / 2 + int(key[1:]) / 90 for key in keys],
                frames=[25] * 30, targets=["ab a" if key == "u7" else "ab b" for key in keys], logits=[said] * 30, audio=[sys.argv[2]] * 30)
        print(flush=True)
        input()`

test('a Python loop is followed as it logs, and opens after it is killed', async () => {
  test.skip(!python, 'Needs the Python environment that `npm test` installs.')
  const { app } = story
  const { page } = app
  fs.writeFileSync(file('second.wav'), wavBytes(testSignal(16_000)))
  const child = spawn(python, ['-c', loop, file('mine'), file('second.wav')], {
    env: pythonEnv,
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  try {
    await once(child.stdout, 'data')
    await app.drop([file('mine')])
    await expect(page.getByTestId('objective-plot')).toHaveAttribute('data-points', '30')
    await expect(page.getByTestId('run-state')).toHaveText('Running')
    child.stdin.write('\n\n')
    await expect(page.getByTestId('objective-plot')).toHaveAttribute('data-points', '90')
  } finally {
    child.kill('SIGKILL')
  }
  await expect(page.getByTestId('run-state')).toHaveText('Interrupted')
  await expect(app.button('Resume')).toHaveCount(0)
  await expect(page.getByRole('radio', { name: /Suspects/ })).toHaveText('Suspects1')
  await page.keyboard.press('n')
  await expectOpen(page, 'u7')
  await expect(page.getByLabel('Transcript')).toHaveValue('ab a')
  await expect(page.getByTestId('recognised')).toHaveText('ab b')
  await expectPainted(page, 'waveform', 'spectrogram')
  await expect(track(page, 'posteriors').locator('canvas')).toBeVisible()
})
