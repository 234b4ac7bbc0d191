import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { writeLatticeCorpus } from '../support/lattice-corpus.ts'
import { App, storyInApp } from './support/app.ts'

const at = (name) => path.join(story.folder, name)
const hasRun = () => fs.existsSync(at('ran'))
const questions = () => story.app.electron.evaluate(() => globalThis.questions ?? [])

const story = storyInApp(() => {
  const { features, labels, states } = writeLatticeCorpus(at('corpus'), { utterances: 4 }).files
  fs.writeFileSync(
    at('model.mjs'),
    `import fs from 'node:fs'
     fs.writeFileSync(new URL('ran', import.meta.url), '')
     export default ({ layers, features, outputs: [{ name, classes }] }) => ({ [name]: layers.dense('only', features, classes) })`,
  )
  const stages = [{ name: 'frames', criterion: { kind: 'cross-entropy' }, epochs: 1 }]
  const job = { corpus: { features, labels, states }, model: { kind: 'module', path: 'model.mjs' }, stages }
  fs.writeFileSync(at('job.yaml'), JSON.stringify(job))
  return [at('job.yaml')]
})

test('a job’s module does not run when the job is opened, checked or refused', async () => {
  const { app } = story
  await app.willAnswer('Cancel')
  await expect(app.page.getByRole('region', { name: 'Corpus check' })).toContainText('4 of 4 utterances')
  expect(await questions()).toEqual([])
  await app.page.getByTestId('start-job').click()
  await expect(app.page.getByRole('alert')).toContainText('model.mjs: was not trusted')
  expect(await questions()).toEqual([
    { detail: expect.stringContaining(at('model.mjs')), byDefault: 'Cancel' },
  ])
  expect(hasRun()).toBe(false)
  expect(fs.readdirSync(at('profile/runs'))).toEqual([])
})

test('once trusted, it trains and is inspected with no further question', async () => {
  const { app } = story
  await app.willAnswer('Trust and Run')
  await app.page.getByTestId('start-job').click()
  await expect(app.page.getByTestId('run-state')).toHaveText('Finished')
  expect(hasRun()).toBe(true)
  await app.page.getByTestId('utterance-row').first().click()
  await expect(app.page.getByTestId('alignment-view')).toBeVisible()
  expect(await questions()).toHaveLength(2)
})

test('trust ends with the app: the run’s plot and suspects open unasked, and an utterance asks again', async () => {
  await story.app.close()
  fs.rmSync(at('ran'))
  const app = (story.app = await App.launch(story.folder))
  await app.willAnswer('Cancel')
  await app.page.getByTestId('recent-run').click()
  await expect(app.page.getByTestId('objective-plot')).toHaveAttribute('data-points', '4')
  await app.page.getByRole('radio', { name: /Suspects/ }).click()
  await app.page.getByRole('radio', { name: /All/ }).click()
  expect(await questions()).toEqual([])
  await app.page.getByTestId('utterance-row').first().click()
  await expect(app.page.getByText(/was not trusted/)).toBeVisible()
  expect(await questions()).toHaveLength(1)
  expect(hasRun()).toBe(false)
})
