// An interview from the first screen to a saved TextGrid, and a TextGrid from elsewhere through the editor.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { stringify as toYaml } from 'yaml'
import { readAudio } from '../../electron/engine/formats/speech/audio.ts'
import { wavBytes, writeFiles } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { readTextGrid, writeTextGrid } from '../../electron/engine/formats/textgrid.ts'
import { latticeworkJson } from '../support/cli.ts'
import { toneLexicon, toneUtterance, writeToneFolder } from '../support/tone-speech.ts'
import { App, storyInApp } from './support/app.ts'
import {
  drag,
  expectOpen,
  expectPainted,
  labelsOf,
  numberIn,
  pictureOf,
  track,
  viewOf,
} from './support/drawn.ts'

/** Ann's second turn is written with "ab" where she says "cd". */
const turns = [
  ['Ann', 'ab cd bad', 'Ab, cd bad.'],
  ['Bo', 'ca ab', 'ca ab'],
  ['Ann', 'bad cd ca', 'bad ab ca'],
]
const at = (name) => path.join(story.folder, name)
const hasPraat = spawnSync('praat', ['--version']).status === 0

function writeInterview(folder) {
  const tiers = { Ann: [], Bo: [] }
  let samples = []
  turns.forEach(([speaker, said, text], seed) => {
    writeFiles(folder, { 'turn.wav': toneUtterance(seed, said.split(' ')).wav })
    const start = samples.length / 16_000
    samples = [...samples, ...readAudio(path.join(folder, 'turn.wav')).samples]
    tiers[speaker].push({ start, end: samples.length / 16_000, text })
  })
  writeFiles(folder, {
    'talks/interview.wav': wavBytes(Int16Array.from(samples)),
    'talks/untold.wav': toneUtterance(9, ['ab', 'cd']).wav,
  })
  const grid = {
    duration: samples.length / 16_000,
    tiers: Object.entries(tiers).map(([name, intervals]) => ({ name, intervals })),
  }
  writeTextGrid(path.join(folder, 'talks/interview.TextGrid'), grid)
}

const story = storyInApp((folder) => {
  writeToneFolder(path.join(folder, 'train'), 24, 1)
  const corpus = { train: path.join(folder, 'train'), lexicon: path.join(folder, 'lexicon.txt') }
  const stages = [
    {
      name: 'main',
      criterion: { kind: 'cross-entropy' },
      epochs: 4,
      minibatch: { mode: 'frames', frames: 64 },
    },
  ]
  const job = {
    name: 'tones',
    device: 'cpu',
    threads: 1,
    corpus,
    model: { kind: 'dnn', layers: 1, width: 32 },
    stages,
  }
  writeFiles(folder, { 'lexicon.txt': toneLexicon, 'job.yaml': toYaml(job) })
  latticeworkJson(['train', path.join(folder, 'job.yaml'), '--out', path.join(folder, 'model')])
  writeInterview(folder)
})

const label = () => story.app.page.getByRole('textbox', { name: 'Label' })
const doubts = () => numberIn(story.app.page.getByTestId('doubts'), 'data-count')
const boundariesOf = (name) =>
  track(story.app.page, name)
    .getByRole('slider')
    .evaluateAll((handles) => handles.map((handle) => Number(handle.ariaValueNow)))

test('a dropped folder is aligned, and what could not be is named', async () => {
  const {
    app,
    app: { page },
  } = story
  await page.getByRole('button', { name: /Align recordings/ }).click()
  await expect(page.getByText('Drop recordings here')).toBeVisible()
  await app.willPick(at('model'))
  await app.button('Model: English').click()
  await page.getByRole('menuitem', { name: 'A run…' }).click()
  await expect(app.button('Model: model')).toBeVisible()
  await app.drop([at('talks')])
  await expect(page.getByTestId('alignment-view')).toBeVisible({ timeout: 120_000 })
  await expect(page.getByText(/untold.* has no transcript/)).toBeVisible()
  await expectPainted(page, 'waveform', 'spectrogram')
  expect(await labelsOf(page, 'tier-Ann')).toEqual([turns[0][2], turns[2][2]])
  expect(await labelsOf(page, 'tier-Bo - words')).toEqual(['ca', 'ab'])
  await app.expectAccessible()
})

test('the keyboard finds the wrong word, which is retyped and realigned alone', async () => {
  const { page } = story.app
  const [before, firstTurn] = [await doubts(), (await boundariesOf('tier-Ann - words')).slice(0, 4)]
  await page.keyboard.press('n')
  await expect.poll(async () => (await viewOf(page.getByTestId('ruler'))).start).toBeGreaterThan(0)
  await page.keyboard.press('Enter')
  await expect(label()).toBeFocused()
  await label().fill('cd')
  await page.keyboard.press('Enter')
  await page.keyboard.press('r')
  await expect.poll(doubts, { timeout: 60_000 }).toBeLessThan(before)
  await page.keyboard.press('0')
  await expect.poll(() => labelsOf(page, 'tier-Ann - words')).toEqual(['Ab', 'cd', 'bad', 'bad', 'cd', 'ca'])
  expect((await labelsOf(page, 'tier-Ann - phones')).join('')).toBe('abcdbadbadcdca')
  expect((await boundariesOf('tier-Ann - words')).slice(0, 4)).toEqual(firstTurn)
})

test('a pinned boundary holds when its stretch is realigned', async () => {
  const { page } = story.app
  const boundary = track(page, 'tier-Bo - phones').getByRole('slider', { name: 'Boundary between c and a' })
  const from = await numberIn(boundary, 'aria-valuenow')
  await drag(boundary, [0.5, 0.5], [2, 0.5])
  const to = await numberIn(boundary, 'aria-valuenow')
  expect(to).toBeGreaterThan(from + 0.02)
  await page.keyboard.press('r')
  await expectOpen(page, 'interview')
  expect(await numberIn(boundary, 'aria-valuenow')).toBe(to)
  await story.app.button('Undo').click()
  await story.app.button('Undo').click()
  expect(await numberIn(boundary, 'aria-valuenow')).toBe(from)
  await story.app.button('Redo').click()
})

test('unsaved work survives a crash, and Praat reads the times that were on screen', async () => {
  const shown = await boundariesOf('tier-Bo - phones')
  // The list is made from what has been kept, so an answer to it comes after the last change is on disk.
  await story.app.page.evaluate(() => window.latticework.request('aligner/status', {}))
  const gone = story.app.electron.waitForEvent('close')
  story.app.electron.process().kill('SIGKILL')
  await gone
  const app = (story.app = await App.launch(story.folder))
  await expect(app.page.getByText('Unsaved work has been kept')).toBeVisible()
  await app.button('Go on').click()
  await expectOpen(app.page, 'interview')
  expect(await boundariesOf('tier-Bo - phones')).toEqual(shown)

  const file = await app.save('Save TextGrid', undefined, 'aligned.TextGrid')
  await expect(app.page.getByText('Unsaved', { exact: true })).toHaveCount(0)
  const { tiers } = readTextGrid(file)
  expect(tiers.slice(0, 2)).toEqual(readTextGrid(at('talks/interview.TextGrid')).tiers)
  const tier = tiers.findIndex(({ name }) => name === 'Bo - phones') + 1
  expect(tiers[tier - 1].intervals.slice(1).map(({ start }) => start)).toEqual(shown)
  test.skip(!hasPraat, 'Praat is not installed')
  const script = `Read from file: "${file}"\ncount = Get number of intervals: ${tier}\nfor i from 2 to count\ntime = Get start time of interval: ${tier}, i\nappendInfoLine: time\nendfor\n`
  fs.writeFileSync(at('read.praat'), script)
  const { stdout } = spawnSync('praat', ['--no-pref-files', '--run', at('read.praat')], {
    encoding: 'utf8',
    env: { ...process.env, HOME: story.folder },
  })
  expect(stdout.trim().split('\n').map(Number)).toEqual(shown)
})

const theirs = {
  start: -0.25,
  duration: 2,
  tiers: [
    {
      name: 'syllables',
      points: false,
      intervals: [
        [-0.25, 0.3, ''],
        [0.3, 0.71234567891, ''],
        [0.71234567891, 1.5, 'ta "x"'],
        [1.5, 2, 'ka'],
      ],
    },
    { name: 'tones', points: true, intervals: [[0.7, 0.7, 'H*']] },
    {
      name: 'notes',
      points: false,
      intervals: [
        [-0.25, 1, ''],
        [1, 2, ''],
      ],
    },
  ].map((tier) => ({
    ...tier,
    intervals: tier.intervals.map(([start, end, text]) => ({ start, end, text })),
  })),
}

test('an opened TextGrid is split, relabelled and merged, and the rest of it is saved as it was', async () => {
  const {
    app,
    app: { page },
  } = story
  const file = at('talks/untold.TextGrid')
  writeTextGrid(file, theirs)
  await app.button('Home').click()
  await app.drop([file])
  await expectOpen(page, 'untold')
  await track(page, 'tier-syllables').getByText('ka').click()
  await page.keyboard.press('m')
  expect(await labelsOf(page, 'tier-syllables')).toEqual(['ta "x" ka'])
  await page.keyboard.press('ControlOrMeta+z')
  await expect(page.getByText('Unsaved', { exact: true })).toHaveCount(0)

  await drag(track(page, 'waveform').locator('canvas'), [0.2, 0.5], [0.3, 0.5])
  await page.keyboard.press('b')
  await page.keyboard.type('né')
  await app.chooseInMenuBar('save')
  await expect(page.getByRole('status').filter({ hasText: `Saved ${file}` })).toBeVisible()
  const [first, second, ...rest] = theirs.tiers[0].intervals
  const [start, end] = [expect.closeTo(0.4, 1), expect.closeTo(0.6, 1)]
  const intervals = [
    first,
    { ...second, end: start },
    { start, end, text: 'né' },
    { ...second, start: end },
    ...rest,
  ]
  expect(readTextGrid(file)).toEqual({
    ...theirs,
    tiers: theirs.tiers.with(0, { ...theirs.tiers[0], intervals }),
  })
})

test('a TextGrid that another program has changed is not replaced unasked', async () => {
  const { app } = story
  writeTextGrid(at('talks/untold.TextGrid'), theirs)
  await app.dismissToasts()
  await app.willAnswer('Save Elsewhere…')
  await app.save('Save TextGrid', undefined, 'mine.TextGrid')
  expect(readTextGrid(at('talks/untold.TextGrid'))).toEqual(theirs)
})

test('the spectrogram’s range can be set, and it shows pitch and formants', async () => {
  const {
    app,
    app: { page },
  } = story
  await expectPainted(page, 'spectrogram')
  const before = await pictureOf(page, 'spectrogram')
  await app.button('Spectrogram, pitch and formants').click()
  await page.getByLabel('Highest frequency').fill('4000')
  await page.getByRole('checkbox', { name: 'Pitch' }).check()
  await page.getByRole('checkbox', { name: 'Formants' }).check()
  await app.expectAccessible()
  await page.keyboard.press('Escape')
  await expectOpen(page, 'untold')
  expect((await pictureOf(page, 'spectrogram')).hash).not.toBe(before.hash)
  await expect(track(page, 'spectrogram').locator('.row-label').last()).toHaveText('3.5 kHz')

  // The recording begins with a tone of 400 Hz.
  const { starts } = toneUtterance(9, ['ab', 'cd'])
  const canvas = track(page, 'spectrogram').locator('canvas')
  await canvas.hover({
    position: { x: ((await canvas.boundingBox()).width * (starts[0] + 0.04)) / 2, y: 100 },
  })
  await expect(page.getByTestId('readout')).toContainText(/Pitch (399|400|401) HzF1 \d+/)
})
