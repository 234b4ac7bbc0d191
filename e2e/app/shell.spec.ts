import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { newRun, scored } from '../../electron/engine/runs/view/testing/written-run.ts'
import { App, storyInApp } from './support/app.ts'
import { drag, numberIn, pointPixels, viewOf } from './support/drawn.ts'

const oddKeys = ['<b>bold</b>', '{a|b}', '=1+1', '../up', '__proto__', 'say "a", b']
let writer

// This process is the run's writer, as a cluster's would be.
const story = storyInApp((folder) => {
  writer = newRun(path.join(folder, 'elsewhere'))
  oddKeys.forEach((key, index) => writer.record(scored(key, { objective: -50 + index })))
  writer.record({
    stage: 'main',
    epoch: 1,
    step: 1,
    key: 'short',
    frames: 2,
    status: 'skipped',
    reason: 'needs 3 frames, has 2',
  })
  writer.update({ activity: 'Training', stage: 'main', epoch: 1, activityProgress: 1 })
  return [writer.folder]
})

test('a run that another process writes is followed live', async () => {
  const { page } = story.app
  const plot = page.getByTestId('objective-plot')
  await expect(plot).toHaveAttribute('data-points', '6')
  await expect(page.getByText('Following another process')).toBeVisible()
  for (const key of oddKeys) writer.record(scored(key, { epoch: 2 }))
  writer.close({ state: 'finished' })
  await expect(plot).toHaveAttribute('data-points', '12')
  await expect(page.getByTestId('run-state')).toHaveText('Finished')
})

test('keys show as typed, and a skipped utterance with its reason', async () => {
  const { page } = story.app
  expect(await page.getByTestId('utterance-row').locator('.key').allTextContents()).toEqual([
    ...oddKeys.toSorted(),
    'short',
  ])
  const { x, y } = (await pointPixels(page)).slice(0, 300).sort((a, b) => a.x - b.x)[0]
  await page.mouse.move(x, y)
  await expect(page.getByTestId('readout').locator('strong')).toHaveText('<b>bold</b>')
  await page.getByRole('radio', { name: /Skipped/ }).click()
  await expect(page.getByTestId('utterance-row')).toHaveText([/short.*needs 3 frames, has 2/])
  await page.getByRole('radio', { name: /All/ }).click()
})

test('one outlier among 100,000 points is drawn, and the plot zooms and pans', async () => {
  const {
    app,
    app: { page },
  } = story
  const large = newRun(path.join(story.folder, 'large'))
  for (let row = 0; row < 100_000; row++) {
    large.record(
      scored(`u${row % 10_000}`, {
        epoch: 1 + Math.floor(row / 10_000),
        objective: row === 54_321 ? -900 : -5 - (row % 97) / 50,
      }),
    )
  }
  large.close({ state: 'finished' })
  await app.drop([large.folder])
  await expect(page.getByTestId('objective-plot')).toHaveAttribute('data-points', '100000')
  await expect(async () => {
    const [{ x, y }] = await pointPixels(page)
    await page.mouse.move(x, y)
    await expect(page.getByTestId('readout')).toContainText(/^u4321.*−90\.00Epoch 6/, { timeout: 1000 })
  }).toPass()

  const area = page.getByTestId('plot-area')
  await app.button('Zoom the plot in').click()
  await expect(area).toHaveAttribute('data-view', '5 10')
  await area.hover()
  await page.mouse.wheel(-200, 0)
  await expect.poll(async () => (await viewOf(area)).start).toBeLessThan(5)
})

test('what cannot be opened gets a reason', async () => {
  const {
    app,
    app: { page },
  } = story
  await page.getByTestId('utterance-row').first().click()
  await expect(page.getByText('This utterance cannot be shown')).toBeVisible()

  const newer = path.join(story.folder, 'newer')
  fs.mkdirSync(newer)
  fs.writeFileSync(path.join(newer, 'run.json'), '{"formatVersion": 99}')
  await app.willPick(newer)
  await app.chooseInMenuBar('open-run')
  await expect(page.getByText(/Open it with a newer Latticework/)).toBeVisible()

  const notes = path.join(story.folder, 'notes.bin')
  fs.writeFileSync(notes, Buffer.from([0, 1, 2]))
  await app.drop([notes])
  await expect(page.getByRole('alert')).toContainText('notes.bin: the window cannot show this')
})

test('the page is sandboxed, and a wrong payload is refused', async () => {
  const { page, electron } = story.app
  expect(
    await electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
    ),
  ).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  })
  expect(await page.evaluate(() => [typeof require, typeof process])).toEqual(['undefined', 'undefined'])
  await expect(page.locator('meta[http-equiv=Content-Security-Policy]')).toHaveAttribute(
    'content',
    /default-src 'none'; script-src 'self';/,
  )
  const reply = await page.evaluate(() => window.latticework.request('run/update', { folder: 7 }))
  expect(reply).toEqual({ ok: false, message: expect.stringContaining('is not valid') })
})

test('recent runs, the theme and the layout are remembered', async () => {
  const listWidth = async () =>
    (await story.app.page.getByRole('region', { name: 'Utterances' }).boundingBox()).width
  await story.app.drop([writer.folder])
  await expect(story.app.page.getByTestId('objective-plot')).toBeVisible()
  const before = await listWidth()
  await drag(story.app.page.locator('.split-handle.horizontal'), [0.5, 0.5], [120, 0.5])
  const width = await listWidth()
  expect(width).toBeGreaterThan(before + 100)
  await story.app.setTheme('Dark')
  await story.app.close()

  const { page } = (story.app = await App.launch(story.folder))
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')
  await expect(page.getByTestId('recent-run')).toHaveCount(2)
  await story.app.expectAccessible()
  await page.getByTestId('recent-run').last().click()
  await expect.poll(() => numberIn(page.getByTestId('objective-plot'), 'data-points')).toBe(12)
  expect(await listWidth()).toBeCloseTo(width, -1)
})
