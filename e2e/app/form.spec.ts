// The job form keeps what was typed.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { toneLexicon, writeToneFolder } from '../support/tone-speech.ts'
import { App, storyInApp } from './support/app.ts'

// The app is launched in the checkout, which has a folder `docs` too.
const yaml = `# My first job.
name: mine
corpus:
  train: docs   # beside this file
model: { kind: tdnn,  layers: 1, width: 16 }
stages:
  - name: ctc
    criterion: { kind: ctc }
    epocs: 1
    optimizer: { kind: adam, rate: 3.0e-3 } # tuned
colour: blue
`
const story = storyInApp((folder) => {
  writeToneFolder(path.join(folder, 'docs'), 12, 1)
  writeToneFolder(path.join(folder, 'held-out'), 2, 2)
  fs.writeFileSync(path.join(folder, 'mine.yaml'), yaml)
})
const inFolder = (name) => path.join(story.folder, name)
const field = (name) => story.app.field(name)
const recipe = (name) => story.app.page.getByTestId(`recipe-${name}`)

test('a recipe leads with the files that it needs, and folds the rest away', async () => {
  const { app } = story
  const needed = app.page.locator('label:has(small)')
  await app.chooseInMenuBar('new-job')
  await recipe('ctc').click()
  await expect(needed).toHaveText([/^Training recordings/])
  await recipe('hybrid').click()
  await expect(needed).toHaveText([/^Training recordings/, /^Lexicon/])
  await expect(field('model.width')).toHaveCount(0)
  await app.expectAccessible()
})

test('the same recipe, a stray drop, another recipe and quitting all keep what was typed', async () => {
  await story.app.unfold('model')
  await field('model.width').fill('77')
  await recipe('hybrid').click()
  await story.app.drop([inFolder('docs')])
  await expect(field('corpus.train')).toHaveValue(inFolder('docs'))
  await story.app.drop([inFolder('held-out')])
  await expect(field('corpus.dev')).toHaveValue(inFolder('held-out'))
  await expect(field('model.width')).toHaveValue('77')
  await recipe('demo').click()
  await story.app.button('Bring it back').click()
  await story.app.close()

  story.app = await App.launch(story.folder)
  await story.app.chooseInMenuBar('new-job')
  await story.app.unfold('model')
  await expect(field('model.width')).toHaveValue('77')
  await expect(field('corpus.dev')).toHaveValue(inFolder('held-out'))
})

test('an opened job finds its files beside itself, and its unknown keys can be mended', async () => {
  const { app } = story
  await app.drop([inFolder('mine.yaml')])
  await expect(field('corpus.train')).toHaveValue('docs')
  await expect(field('corpus.train')).toHaveAccessibleDescription(inFolder('docs'))
  await app.button('Rename to epochs').click()
  await app.page
    .getByRole('group', { name: 'Unknown key colour' })
    .getByRole('button', { name: 'Remove' })
    .click()
  await expect(app.page.getByRole('region', { name: 'Corpus check' })).toContainText('12 of 12 utterances')
})

test('a decimal comma is refused, with its cause', async () => {
  await field('stages.0.optimizer.rate').fill('0,001')
  await expect(field('stages.0.optimizer.rate')).toHaveAccessibleDescription(/"0,001".*with a point/)
  await expect(story.app.page.getByTestId('start-job')).toBeDisabled()
  await field('stages.0.optimizer.rate').fill('0.001')
})

test('saving changes only what was changed, and paths still lead to the same files from another folder', async () => {
  const { app } = story
  const saved = async (name) => fs.readFileSync(await app.save('Save YAML…', undefined, name), 'utf8')
  const expected = yaml
    .replace('    epocs: 1\n', '')
    .replace('3.0e-3 } # tuned\ncolour: blue', '0.001 } # tuned\n    epochs: 1')
  expect(await saved('mine.yaml')).toBe(expected)
  expect(await saved('held-out/copy.yaml')).toBe(expected.replace('train: docs', 'train: ../docs'))
})

test('the check lists guessed words, and files that will be skipped', async () => {
  const { page } = story.app
  fs.writeFileSync(inFolder('lexicon.txt'), toneLexicon.replace(/^ca .*\n/m, ''))
  fs.writeFileSync(inFolder('docs/speaker/u1.0.txt'), 'ca')
  fs.writeFileSync(inFolder('docs/speaker/broken.wav'), 'not sound')
  fs.writeFileSync(inFolder('docs/speaker/broken.txt'), 'ab')
  await field('corpus.lexicon').fill(inFolder('lexicon.txt'))
  await expect(page.getByRole('table', { name: 'Not in the lexicon' }).locator('tbody tr')).toHaveText([
    /^ca\dc a$/,
  ])
  await expect(page.getByRole('table', { name: 'Will be skipped' })).toContainText('broken')
  await story.app.expectAccessible()
})

test('a file dialog opens at the field’s file', async () => {
  const { electron } = story.app
  await electron.evaluate(({ dialog }) => {
    dialog.showOpenDialog = async (_window, { defaultPath }) => (
      (globalThis.openedAt = defaultPath),
      { filePaths: [] }
    )
  })
  await story.app.button('Choose a folder: Training recordings').click()
  await expect.poll(() => electron.evaluate(() => globalThis.openedAt)).toBe(inFolder('docs'))
})

test('a start that waits for the check says when an edit takes it back, and takes a new name with it', async () => {
  const { page, electron } = story.app
  // Holds back the check's calls, so that it takes as long as a large corpus's would.
  await electron.evaluate(() => {
    globalThis.held = []
    const { Worker } = process.getBuiltinModule('node:worker_threads')
    globalThis.post = Worker.prototype.postMessage
    Worker.prototype.postMessage = function (message) {
      globalThis.held.push(() => globalThis.post.call(this, message))
    }
  })
  await field('corpus.dev').fill(inFolder('held-out'))
  await page.getByTestId('start-job').click()
  await expect(page.getByRole('progressbar')).toBeVisible()
  await field('stages.0.epochs').fill('2')
  await expect(page.getByText('The job was changed while its start was waiting')).toBeVisible()
  await page.getByTestId('start-job').click()
  await field('name').fill('renamed')
  await electron.evaluate(() => {
    process.getBuiltinModule('node:worker_threads').Worker.prototype.postMessage = globalThis.post
    for (const post of globalThis.held) post()
  })
  await expect(page.getByRole('heading', { name: 'renamed' })).toBeVisible()
  await expect(page.getByTestId('run-state')).toHaveText('Finished')
})
