// What the run view and Compare show is true, on runs whose records are made up.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { RunWriter } from '../../electron/engine/runs/run-writer.ts'
import { newRun, scored } from '../../electron/engine/runs/view/testing/written-run.ts'
import { Job } from '../../electron/engine/schema/job/job.ts'
import { storyInApp } from './support/app.ts'
import { drag } from './support/drawn.ts'

const keys = Array.from({ length: 12 }, (_, index) => `u${index}`)
const inFolder = (name) => path.join(story.folder, name)

/** Four epochs of each of `stages`, in which a frame's objective is -1 / epoch, and `u3`'s nine times that. */
function writeRun(folder, rate, stages = ['ce', 'mmi']) {
  const job = Job.parse({
    name: 'first',
    corpus: {},
    stages: [
      { name: 'ce', criterion: { kind: 'cross-entropy' }, optimizer: { kind: 'adam', rate } },
      { name: 'mmi', criterion: { kind: 'mmi' } },
    ],
  })
  const writer = RunWriter.create(folder, job, 'training')
  for (const stage of stages) {
    for (const epoch of [1, 2, 3, 4]) {
      for (const key of keys)
        writer.record(
          scored(key, { stage, epoch, frames: 100, objective: (key === 'u3' ? -900 : -100) / epoch }),
        )
      writer.epoch({ stage, epoch, step: epoch, objective: -1, frames: 1200, seconds: 1, skipped: 0 })
    }
  }
  return writer
}

let live
const story = storyInApp((folder) => {
  writeRun(path.join(folder, 'exp1/first'), 0.01).close({ state: 'finished' })
  writeRun(path.join(folder, 'exp2/first'), 0.02).close({ state: 'finished' })
  newRun(path.join(folder, 'profile/runs/old-1')).close({ state: 'finished' })
  live = writeRun(path.join(folder, 'live'), 0.01, ['ce'])
  live.update({ activity: 'Making lattices', stage: 'mmi', secondsLeft: 119 })
  return [live.folder]
})
const rows = () => story.app.page.getByTestId('utterance-row')
const cellsOf = (row) => row.locator('.key, .epoch, .frames, .value')

test('a row shows one epoch, says which, and opens that one', async () => {
  const {
    app,
    app: { page },
  } = story
  await expect(cellsOf(rows().first())).toHaveText(['u0', '4', '100', '−0.250'])
  await expect(app.button('Sort by Frames')).toBeVisible()
  await page.getByLabel('Epoch to list').selectOption('Epoch 1')
  await expect(cellsOf(rows().first())).toHaveText(['u0', '1', '100', '−1.00'])

  await drag(page.getByTestId('plot-area'), [0.26, 0.001], [0.49, 0.999])
  await expect(page.getByText('12 points selected in epoch 2')).toBeVisible()
  await expect(cellsOf(rows().first())).toHaveText(['u0', '2', '100', '−0.500'])
  await rows().first().click()
  await expect(page.getByTestId('objective-plot')).toHaveAttribute('data-opened', '12')
})

test('the open point and the selection are still there after another screen', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.button('Home').click()
  await app.button('Run').click()
  await expect(page.getByTestId('objective-plot')).toHaveAttribute('data-opened', '12')
  await app.button('Clear the selection').click()
})

test('suspects list the whole ranking while lattices are made, count what stands out, and are exported', async () => {
  const {
    app,
    app: { page },
  } = story
  const tab = page.getByRole('radio', { name: /Suspects/ })
  await tab.click()
  await expect(tab).toHaveText('Suspects1')
  await page.getByRole('radio', { name: 'mmi' }).click()
  await expect(page.getByRole('listbox')).toHaveAttribute('data-rows', '12')
  await page.getByRole('radio', { name: 'ce' }).click()
  await app.expectAccessible()
  const lines = fs
    .readFileSync(await app.save('Export these rows as CSV', undefined, 'rows.csv'), 'utf8')
    .trim()
    .split('\n')
  expect(lines).toHaveLength(13)
  expect(lines[1]).toMatch(/^u3,ce,4,100,-2\.25,,[\d.]+,yes,"Fits its labels badly/)
})

test('a live run whose folder is moved is lost, not running, and can be found again', async () => {
  const {
    app,
    app: { page },
  } = story
  await expect(page.getByTestId('run-status')).toContainText('1 min 59 s left')
  live.close({ state: 'running', secondsLeft: 119 })
  fs.renameSync(live.folder, inFolder('moved'))
  await expect(page.getByTestId('run-state')).toHaveText('Lost')
  await expect(page.getByTestId('run-status')).not.toContainText('left')
  await app.willPick(inFolder('moved'))
  await app.button('Find it…').click()
  await expect(page.getByTestId('run-state')).toHaveText('Interrupted')
})

test('Compare browses for a run, tells like names apart, and looks at earlier stages', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.chooseInMenuBar('compare')
  for (const [side, name] of [
    ['A', 'exp1/first'],
    ['B', 'exp2/first'],
  ]) {
    await app.willPick(inFolder(name))
    await app.button(`Find a run for ${side}`).click()
    await expect(page.getByLabel(`Side ${side}`)).toHaveValue(new RegExp(`${name}$`))
  }
  await page.getByLabel('Side A').selectOption('exp1/first: mmi')
  await page.getByLabel('Side B').selectOption('exp2/first: mmi')
  await app.button('Home').click()
  await app.button('Compare').click()
  await expect(page.getByRole('region', { name: 'Settings that differ' }).locator('tbody tr')).toHaveText([
    'stages.ce.optimizer.rate0.010.02',
  ])
  await expect(page.getByText('A in epoch 4, B in epoch 4')).toBeVisible()
})

test('a run that diverged says so, whether it failed or kept an earlier epoch', async () => {
  const { app } = story
  const words = (step) => `Stage "main" has diverged at step ${step}, with a rate of 9.`
  newRun(inFolder('failed')).fail(words(7))
  newRun(inFolder('kept')).close({ state: 'finished', warnings: [words(8)] })
  await app.drop([inFolder('failed')])
  await expect(app.page.getByRole('alert')).toHaveText(words(7))
  await app.drop([inFolder('kept')])
  await expect(app.page.getByText(words(8))).toBeVisible()
})

test('runs stay listed when new ones go to another folder', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.button('Home').click()
  await app.willPick(inFolder('exp1'))
  await app.button('Change…').click()
  await expect(page.getByText(/New runs go in .*exp1/)).toBeVisible()
  await expect(page.getByTestId('recent-run').filter({ hasText: 'old-1' })).toBeVisible()
})
