import { expect, test } from '@playwright/test'
import { readTranscripts } from '../../electron/engine/formats/transcripts.ts'
import { an4HtkCorpus, hasReferenceData, referenceFile } from '../support/reference-data.ts'
import { storyInApp } from './support/app.ts'
import { clickLowestPoint, expectOpen, expectPainted, labelsOf, numberIn, track } from './support/drawn.ts'

test.skip(!hasReferenceData, 'needs the reference data')
const story = storyInApp()

test('htk-mmi trains on AN4 from the form, and a click on a dengamma shows its words', async () => {
  const { page } = story.app
  const field = (name) => page.locator(`[name="${name}"]`)
  await story.app.chooseInMenuBar('new-job')
  await page.getByTestId('recipe-htk-mmi').click()
  for (const [key, file] of Object.entries(an4HtkCorpus)) await field(`corpus.${key}`).fill(file)
  await story.app.unfold('stages')
  for (const stage of [0, 1]) await field(`stages.${stage}.epochs`).fill('1')
  await page.getByTestId('start-job').click()
  await expect(page.getByTestId('run-state')).toHaveText('Finished', { timeout: 200_000 })
  await expect(page.getByTestId('objective-plot')).toHaveAttribute('data-points', '818')

  const key = await clickLowestPoint(page)
  const { words } = readTranscripts(referenceFile('an4/train/text')).find((each) => each.key === key)
  expect(await labelsOf(page, 'reference-words')).toEqual(words)
  await expectPainted(page, 'features', 'lattice', 'posteriors')
})

test('AN4’s largest lattice, of 50,399 arcs, is drawn', async () => {
  const { page } = story.app
  await page.getByPlaceholder('Find an utterance').fill('an367-mtos-b')
  await expect(page.getByTestId('utterance-row')).toHaveCount(1)
  await page.getByTestId('utterance-row').click()
  await expectOpen(page, 'an367-mtos-b')
  const count = page.getByTestId('lattice-count')
  await expect(count).toContainText('of 50,399 arcs')
  const pruned = await numberIn(count, 'data-arcs')
  await track(page, 'lattice').getByRole('slider').press('Home')
  await expect.poll(() => numberIn(count, 'data-arcs')).toBeGreaterThan(pruned)
  await expectPainted(page, 'lattice')
})
