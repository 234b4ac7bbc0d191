import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { projectRoot } from '../support/cli.ts'
import { App, storyInApp } from './support/app.ts'
import {
  clickLowestPoint,
  drag,
  expectOpen,
  expectPainted,
  labelsOf,
  numberIn,
  pictureOf,
  track,
  viewOf,
} from './support/drawn.ts'

const story = storyInApp()
const transcripts = new Map(
  fs
    .readFileSync(path.join(projectRoot, 'resources/demo/train/text'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => [line.split(' ')[0], line.split(' ').slice(1)]),
)
const points = (page) => numberIn(page.getByTestId('objective-plot'), 'data-points')
const step = (page) => numberIn(page.getByTestId('run-status'), 'data-step')
const runFolder = () => path.join(story.folder, 'profile/runs/demo-1')
const records = () =>
  fs
    .readFileSync(path.join(runFolder(), 'records.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

test('the first screen offers the demo, and one click brings points', async () => {
  const {
    app,
    app: { page },
  } = story
  await expect(page.getByText('No runs yet')).toBeVisible()
  await app.expectAccessible()
  await page.getByTestId('start-demo').click()
  await expect.poll(() => points(page)).toBeGreaterThan(0)
  const first = await points(page)
  await expect.poll(() => points(page)).toBeGreaterThan(first)
  await expect(page.getByTestId('run-status')).toContainText(/[\d,]+ frames\/s.* left/)
})

test('a click on a point draws an alignment that spells the transcript', async () => {
  const { page } = story.app
  const key = await clickLowestPoint(page)
  // The tests that follow need the first stage, which a quick machine would soon finish.
  await story.app.button('Pause').click()
  await expect(track(page, 'trellis')).toBeVisible()
  expect(await labelsOf(page, 'aligned-words')).toEqual(transcripts.get(key))
  expect(await numberIn(page.getByTestId('alignment-view'), 'data-segments')).toBe(
    await page.locator('.segment').count(),
  )
  await expectPainted(
    page,
    'waveform',
    'spectrogram',
    'features',
    'posteriors',
    'occupancy',
    'error',
    'trellis',
  )
  await expect(page.getByTestId('moment')).toContainText('Everything from the checkpoint at epoch')
})

test('pausing holds the run, and live weights can be inspected meanwhile', async () => {
  const {
    app,
    app: { page },
  } = story
  await expect(page.getByTestId('run-state')).toHaveText('Paused')
  const pausedAt = await step(page)
  await app.button('Live weights').click()
  await expect(page.getByTestId('moment')).toHaveAttribute('data-step', String(pausedAt))
  expect(await step(page)).toBe(pausedAt)
  expect(await points(page)).toBe(records().filter(({ status }) => status === 'scored').length)
  await app.button('Resume').click()
  await expect.poll(() => step(page)).toBeGreaterThan(pausedAt)
})

test('closing the window asks first', async () => {
  const {
    app,
    app: { page, electron },
  } = story
  await app.willAnswer('Keep Training')
  await electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close())
  await expect.poll(() => electron.evaluate(() => globalThis.lastQuestion)).toBe('A job is still running.')
  await expect(page.getByTestId('run-state')).toHaveText('Running')
})

test('a stopped run resumes, with each record there once', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.button('Stop').click()
  await expect(page.getByTestId('run-state')).toHaveText('Stopped')
  const stoppedAt = await step(page)
  await app.button('Resume').click()
  await expect.poll(() => step(page)).toBeGreaterThan(stoppedAt)
  // The suspects of a later test are those of a trained model, however soon a machine gets here.
  await expect.poll(() => records().at(-1).epoch, { timeout: 180_000 }).toBeGreaterThan(12)
  if (process.env.LATTICEWORK_SCREENSHOTS) {
    await page.getByRole('searchbox').fill('conf-getpin')
    await page.getByTestId('utterance-row').first().click()
    await page.getByRole('searchbox').fill('')
    await page.getByRole('searchbox').blur()
    await app.screenshot('workbench')
  }
  await app.button('Stop').click()
  await expect(page.getByTestId('run-state')).toHaveText('Stopped')
  const all = records()
  expect(new Set(all.map(({ epoch, key }) => `${epoch} ${key}`)).size).toBe(all.length)
  expect(await points(page)).toBe(all.filter(({ status }) => status === 'scored').length)
})

test('the list sorts and searches, and the keyboard walks it', async () => {
  const {
    app,
    app: { page },
  } = story
  const rows = page.getByTestId('utterance-row')
  const latest = new Map(records().map((record) => [record.key, record.objective / record.frames]))
  const worst = [...latest]
    .filter(([, value]) => value < 0)
    .sort((a, b) => a[1] - b[1])
    .map(([key]) => key)
  await app.button('Sort by Objective per frame').click()
  await page.getByRole('listbox').press('Home')
  await expectOpen(page, worst[0])
  await page.keyboard.press('j')
  await expectOpen(page, worst[1])
  await app.chooseInMenuBar('previous-utterance')
  await expectOpen(page, worst[0])

  await app.chooseInMenuBar('find')
  await expect(page.getByRole('searchbox')).toBeFocused()
  await page.keyboard.type('CONF-GETPIN')
  await expect(rows).toHaveCount(1)
  await rows.click()
  await expectOpen(page, 'conf-getpin')
  await page.getByRole('searchbox').fill('')
  await page.getByRole('searchbox').blur()
})

test('dragging over the plot narrows the list to those points', async () => {
  const {
    app,
    app: { page },
  } = story
  const listed = () => numberIn(page.getByRole('listbox'), 'data-rows')
  const all = await listed()
  const { span } = await viewOf(page.getByTestId('plot-area'))
  await drag(page.getByTestId('plot-area'), [0.001, 0.001], [0.5 / span, 0.999])
  await expect.poll(listed).toBeLessThan(all)
  expect(Math.abs((await listed()) - all / 2)).toBeLessThan(all / 20)
  await app.button('Clear the selection').click()
  await expect.poll(listed).toBe(all)
})

test('the tracks zoom together, give exact values, and play', async () => {
  const { page } = story.app
  const ruler = page.getByTestId('ruler')
  const word = track(page, 'aligned-words').locator('.segment').nth(2)
  const [whole, wordBefore, before] = [
    await viewOf(ruler),
    await word.boundingBox(),
    await pictureOf(page, 'spectrogram'),
  ]
  await word.click()
  await expect(page.getByTestId('selection')).toBeVisible()
  await page.keyboard.press('=')
  await expect.poll(async () => (await viewOf(ruler)).span).toBeCloseTo(whole.span / 2)
  expect((await page.getByTestId('selection').boundingBox()).width / wordBefore.width).toBeGreaterThan(1.9)
  await expect.poll(async () => (await pictureOf(page, 'spectrogram')).hash).not.toBe(before.hash)
  await page.keyboard.press('0')

  await expect(page.getByTestId('playhead')).toHaveCount(0)
  await page.keyboard.press('Space')
  await expect
    .poll(() => page.getByTestId('playhead').evaluate((line) => parseFloat(line.style.translate)), {
      intervals: [50],
    })
    .toBeGreaterThan(0)
  await expect(page.getByTestId('playhead')).toHaveCount(0)

  const posteriors = track(page, 'posteriors').locator('canvas')
  await posteriors.hover({ position: { x: 5, y: (await posteriors.boundingBox()).height - 2 } })
  await expect(page.getByTestId('readout')).toContainText(/^blank: [01]\.\d{3,}Posteriors at 0\.0\d\d s$/)
})

test('replay goes back to the untrained model', async () => {
  const { page } = story.app
  const slider = page.getByRole('slider', { name: 'Replay' })
  const objective = async () =>
    Number((await page.locator('[data-figure=Objective]').textContent()).replace('−', '-'))
  const [trained, picture] = [await objective(), await pictureOf(page, 'posteriors')]
  await slider.press('Home')
  await expect(page.getByTestId('moment')).toHaveAttribute('data-step', '0')
  expect(await objective()).toBeLessThan(trained)
  await expect.poll(async () => (await pictureOf(page, 'posteriors')).hash).not.toBe(picture.hash)
  await slider.press('End')
  await expect(page.getByTestId('moment')).toHaveAttribute('data-step', String(await step(page)))
})

test('an alignment, the records and a picture can be exported', async () => {
  const { app } = story
  const words = transcripts.get('conf-getpin')
  const read = async (...where) => fs.readFileSync(await app.save(...where), 'latin1')
  expect(
    (await read('Export', 'CTM', 'u.ctm'))
      .trim()
      .split('\n')
      .map((line) => line.split(' ')[4]),
  ).toEqual(words)
  expect(await read('Export', 'TextGrid', 'u.TextGrid')).toMatch(
    new RegExp(words.map((word) => `"${word}"`).join('.*'), 's'),
  )
  expect(await read('Export', 'MLF', 'u.mlf')).toMatch(new RegExp(`^#!MLF!#.*${words.join('\n.*')}`, 's'))
  expect((await read('Export', 'Picture', 'u.png')).slice(1, 4)).toBe('PNG')
  expect((await read('More about this run', 'CSV', 'run.csv')).trim().split('\n')).toHaveLength(
    records().length + 1,
  )
})

test('both themes are accessible', async () => {
  const {
    app,
    app: { page },
  } = story
  const light = await pictureOf(page, 'posteriors')
  await app.expectAccessible()
  await app.setTheme('Dark')
  expect((await pictureOf(page, 'posteriors')).hash).not.toBe(light.hash)
  await app.expectAccessible()
  await page.getByTestId('alignment-view').evaluate((tracks) => tracks.scrollTo(0, tracks.scrollHeight))
  await app.screenshot('trellis')
  await app.setTheme('Light')
})

test('the whole of the clean corpus is ranked, and hardly any of it stands out', async () => {
  const { page } = story.app
  await page.getByRole('radio', { name: /Suspects/ }).click()
  const caveat = page.getByRole('region', { name: 'Utterances' }).getByRole('status')
  await expect(caveat.filter({ hasText: /Listening|records alone/ })).toHaveCount(0, { timeout: 120_000 })
  await expect(page.getByRole('radio', { name: /Suspects/ })).toHaveText(/^Suspects[0-5]$/)
  expect(await numberIn(page.getByRole('listbox'), 'data-rows')).toBe(transcripts.size)
  await page.getByRole('radio', { name: /All/ }).click()
})

test('corrections can be undone, are saved beside the run, and reach a new job', async () => {
  const {
    app,
    app: { page },
  } = story
  const file = path.join(runFolder(), 'corrections.json')
  const saved = () => fs.existsSync(file) && JSON.parse(fs.readFileSync(file, 'utf8')).utterances
  await page.getByLabel('Transcript').fill('please  enter')
  await page.keyboard.press('Enter')
  await page.keyboard.press('x')
  await expect
    .poll(saved)
    .toEqual([{ set: 'train', key: 'conf-getpin', words: ['please', 'enter'], excluded: true }])
  await page.keyboard.press('ControlOrMeta+z')
  await page.keyboard.press('ControlOrMeta+z')
  await expect.poll(saved).toEqual([])
  await expect(page.getByLabel('Transcript')).toHaveValue(transcripts.get('conf-getpin').join(' '))
  await app.button('Redo').click()
  await app.button('Redo').click()

  await app.button('New job with 1 correction').click()
  await expect(page.getByRole('row', { name: /conf-getpin.*excluded/i })).toBeVisible()
})

test('a job that is running when the app ends is stopped, not interrupted', async () => {
  const { app } = story
  await app.page.getByTestId('start-job').click()
  await expect.poll(() => points(app.page)).toBeGreaterThan(0)
  await app.close()
  story.app = await App.launch(story.folder)
  await expect(story.app.page.getByTestId('run-state')).toHaveText(['Stopped', 'Stopped'])
})
