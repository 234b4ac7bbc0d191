import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { kaldiArchiveWriter } from '../../electron/engine/formats/matrix-writer.ts'
import { testSignal, wavBytes, writeFiles } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { writeTextGrid } from '../../electron/engine/formats/textgrid.ts'
import { latticeworkJson } from '../support/cli.ts'
import { storyInApp } from './support/app.ts'
import { expectOpen, expectPainted, labelsOf, track, viewOf } from './support/drawn.ts'

const tokens = ['<blk>', '|', ...'abcot']
const phrases = ['cat bat', 'a boat', 'to coat', 'taco cab']
const keys = Array.from({ length: 20 }, (_, index) => `u${index}`)

/** Logits of 40 ms frames in which a model says `phrase`: each letter for a frame, then two blanks. */
function logitsOf(phrase, sureness) {
  const classes = [...phrase.replaceAll(' ', '|')].flatMap((letter) => [tokens.indexOf(letter), 0, 0])
  const data = new Float32Array(classes.length * tokens.length)
  classes.forEach((best, frame) => (data[frame * tokens.length + best] = sureness))
  return { rows: classes.length, cols: tokens.length, data }
}

const story = storyInApp((folder) => {
  const archive = kaldiArchiveWriter(path.join(folder, 'logits.ark'))
  keys.forEach((key, index) => archive.add(key, logitsOf(phrases[index % 4], 7 + index / 20)))
  archive.commit()
  writeFiles(folder, {
    'tokens.txt': tokens.join('\n'),
    text: keys.map((key, index) => `${key} ${key === 'u12' ? 'cat coo' : phrases[index % 4]}\n`).join(''),
    'audio/u12.wav': wavBytes(testSignal(13_440)),
    'talk.wav': wavBytes(testSignal(32_000)),
  })
})
const file = (name) => path.join(story.folder, name)

test('another toolkit’s logits open with no training, after a mistake is explained', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.drop([file('logits.ark')])
  await expect(page.locator('[name=scores]')).toHaveValue(file('logits.ark'))
  const fields = {
    transcripts: file('no-text'),
    tokens: file('tokens.txt'),
    audio: file('audio'),
    blank: '0',
    frameMs: '40',
  }
  for (const [name, value] of Object.entries(fields)) await page.locator(`[name=${name}]`).fill(value)
  await app.button('Inspect').click()
  await expect(page.getByRole('alert')).toContainText('no-text')
  await app.expectAccessible()
  await page.locator('[name=transcripts]').fill(file('text'))
  await app.button('Inspect').click()
  await expect(page.getByTestId('objective-plot')).toHaveAttribute('data-points', '20')
  expect(fs.readdirSync(file('profile/runs'))).toEqual(['scores-1'])
})

test('the wrong transcript is the suspect, and its word is marked', async () => {
  const { page } = story.app
  await expect(page.getByRole('radio', { name: /Suspects/ })).toHaveText('Suspects1')
  await page.keyboard.press('n')
  await expectOpen(page, 'u12')
  await expect(page.getByTestId('utterance-row').first()).toHaveText(/u12.*Fits its transcript badly/)
  await expect(page.getByTestId('recognised')).toHaveText('cat bat')
  await expect(track(page, 'aligned-words').locator('[data-disputed]')).toHaveText(['coo'])
  await track(page, 'aligned-words').getByText('cat').hover()
  await expect(page.getByTestId('readout')).toHaveText('cat0.000 to 0.360 s, 360 msConfidence 100%')
  await expectPainted(page, 'spectrogram', 'trellis')
  expect(latticeworkJson(['suspects', file('profile/runs/scores-1')]).utterances[0]).toMatchObject({
    key: 'u12',
    reasons: expect.any(Array),
  })
})

test('a corrected transcript is scored again', async () => {
  const { page } = story.app
  const objective = async () =>
    Number((await page.locator('[data-figure=Objective]').textContent()).replace('−', '-'))
  const before = await objective()
  await page.getByLabel('Transcript').fill('cat bat')
  await page.keyboard.press('Enter')
  await expect.poll(() => labelsOf(page, 'aligned-words')).toEqual(['cat', 'bat'])
  expect(await objective()).toBeGreaterThan(before + 5)
})

test('a hidden track stays hidden', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.button('Choose tracks').click()
  await page.getByRole('menuitemcheckbox', { name: 'Trellis' }).click()
  await page.keyboard.press('Escape')
  await page.getByRole('radio', { name: /All/ }).click()
  await page.getByTestId('utterance-row').first().click()
  await expectOpen(page, 'u0')
  await expect(track(page, 'posteriors')).toBeVisible()
  await expect(track(page, 'trellis')).toHaveCount(0)
})

test('a TextGrid dropped with its audio shows its tiers', async () => {
  const {
    app,
    app: { page },
  } = story
  const tiers = [
    { name: 'words', intervals: [{ start: 0.5, end: 1, text: '<b>né</b>' }] },
    { name: 'tones', points: true, intervals: [{ start: 0.7, end: 0.7, text: 'H*' }] },
  ]
  writeTextGrid(file('talk.TextGrid'), { duration: 2, tiers })
  await app.drop([file('talk.TextGrid'), file('talk.wav')])
  await expectOpen(page, 'talk')
  await expectPainted(page, 'waveform', 'spectrogram')
  expect(await labelsOf(page, 'tier-words')).toEqual(['<b>né</b>'])
  await expect(track(page, 'tier-tones').locator('.point')).toHaveText(['H*'])
  const [word, body] = await Promise.all(
    ['.segment', '.track-body'].map((part) => track(page, 'tier-words').locator(part).boundingBox()),
  )
  expect((word.x - body.x) / body.width).toBeCloseTo(0.25)

  await track(page, 'waveform').locator('canvas').hover()
  await page.keyboard.down('Control')
  await page.mouse.wheel(0, -100)
  await page.keyboard.up('Control')
  await expect.poll(async () => (await viewOf(page.getByTestId('ruler'))).span).toBeLessThan(2)
})
