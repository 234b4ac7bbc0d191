import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { trainOnTones, writeDamagedTones } from '../support/damaged-tones.ts'
import { storyInApp } from './support/app.ts'
import { drag } from './support/drawn.ts'

let run, manifest
const story = storyInApp((folder) => {
  run = trainOnTones(folder, 'tones', 12)
  manifest = writeDamagedTones(path.join(folder, 'unseen')).manifest
})
const kept = () => story.app.page.getByTestId('kept')
const pane = () => story.app.page.getByRole('region', { name: 'Utterance', exact: true })

test('a corpus is ranked, and a threshold says how much of it is kept', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.chooseInMenuBar('clean')
  await expect(app.button('Rank the corpus')).toBeDisabled()
  await app.drop([run, manifest])
  await expect(app.field('data')).toHaveValue(manifest)
  await app.button('Rank the corpus').click()
  await expect(kept()).toContainText('20 of 23 utterances')
  await app.expectAccessible()

  await drag(page.getByTestId('histogram'), [0.3, 0.5], [0.999, 0.5])
  await expect(kept()).toContainText('23 of 23 utterances')
  await drag(page.getByTestId('histogram'), [0.999, 0.5], [0.3, 0.5])
  await expect(kept()).toContainText('20 of 23 utterances')
})

test('either side of the threshold can be heard', async () => {
  const rows = story.app.page.getByTestId('ranked-row')
  for (const [button, row] of [
    ['Just over it', 2],
    ['Just under the threshold', 3],
  ]) {
    await story.app.button(button).click()
    await expect(pane()).toHaveAttribute('data-playing', 'true')
    await expect(pane()).toHaveAttribute('data-key', await rows.nth(row).getAttribute('data-key'))
  }
})

test('one key accepts the proposal, and the saved manifest has it', async () => {
  const {
    app,
    app: { page },
  } = story
  await page.locator('[data-testid=ranked-row][data-key=wrong]').click()
  await expect(pane()).toContainText('The model hears “bad” for “ab”')
  await app.screenshot('cleaning')
  await page.keyboard.press('a')
  await expect(page.getByLabel('Transcript')).toHaveValue('Ab, cd bad ca.')
  await expect(kept()).toContainText('21 of 23 utterances')
  const lines = fs
    .readFileSync(await app.save('Save the clean corpus…', undefined, 'unseen/clean.json'), 'utf8')
    .trim()
    .split('\n')
  expect(lines.slice(0, 20)).toEqual(fs.readFileSync(manifest, 'utf8').split('\n').slice(0, 20))
  expect(lines.slice(20).map((line) => JSON.parse(line))).toEqual([
    { audio_filepath: 'speaker/wrong.wav', text: 'Ab, cd bad ca.' },
  ])
})

test('a transcript that is still being typed is kept when another row is chosen', async () => {
  const { page } = story.app
  const row = (key) => page.locator(`[data-testid=ranked-row][data-key=${key}]`)
  await row('extra').click()
  await page.getByLabel('Transcript').fill('as typed')
  await row('missing').click()
  await row('extra').click()
  await expect(page.getByLabel('Transcript')).toHaveValue('as typed')
})

test('a run keeps its wrong transcript flagged once it has listened, and cleaning it corrects the run', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.drop([run])
  const tab = page.getByRole('radio', { name: /Suspects/ })
  await tab.click()
  await expect(page.getByTestId('utterance-row').first()).toContainText(
    /^u1\.0.*The model (hears|does not hear)/,
  )
  await expect(tab).toHaveText('Suspects1')
  await app.button('More about this run').click()
  await page.getByRole('menuitem', { name: 'Clean its corpus…' }).click()
  await expect(kept()).toContainText('39 of 40 utterances')
  await page.keyboard.press('a')
  await expect(kept()).toContainText('40 of 40 utterances')
  await app.button('Run').click()
  await expect(app.button('New job with 1 correction')).toBeVisible()
})
