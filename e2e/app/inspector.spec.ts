// The second round of edits: what the inspector shows of a corrected run is what the next job trains on.
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { stringify as toYaml } from 'yaml'
import { latticeworkJson } from '../support/cli.ts'
import { writeLatticeCorpus } from '../support/lattice-corpus.ts'
import { writeToneFolder } from '../support/tone-speech.ts'
import { storyInApp } from './support/app.ts'
import { expectOpen, expectPainted, labelsOf, numberIn, track } from './support/drawn.ts'

let tones
const at = (name) => path.join(story.folder, name)

const story = storyInApp((folder) => {
  const train = (name, corpus, kind) => {
    const stages = [
      { name: 'main', criterion: { kind }, epochs: 2, minibatch: { mode: 'utterances', utterances: 2 } },
    ]
    const job = {
      name,
      device: 'cpu',
      threads: 1,
      corpus,
      model: { kind: 'dnn', layers: 1, width: 8 },
      stages,
    }
    fs.writeFileSync(path.join(folder, 'job.yaml'), toYaml(job))
    latticeworkJson(['train', path.join(folder, 'job.yaml'), '--out', path.join(folder, name)])
  }
  const { features, labels, states } = writeLatticeCorpus(path.join(folder, 'htk'), { utterances: 6 }).files
  train('labelled', { features, labels, states }, 'cross-entropy')
  tones = writeToneFolder(path.join(folder, 'audio/tones'), 6, 1)
  train('spoken', { train: path.join(folder, 'audio/tones') }, 'ctc')
  return [path.join(folder, 'labelled')]
})

async function open(key) {
  const { page } = story.app
  await page.locator(`[data-testid=utterance-row][data-key="${key}"]`).click()
  await expectOpen(page, key)
}

async function trainAgain(key) {
  const { app } = story
  await app.button('New job with 1 correction').click()
  await app.page.getByTestId('start-job').click()
  await expect(app.page.getByTestId('run-state')).toHaveText('Finished', { timeout: 120_000 })
  await open(key)
}

async function retype(text) {
  const { page } = story.app
  await page.getByLabel('Transcript').fill(text)
  await page.keyboard.press('Enter')
}

const inspector = () => story.app.page.getByRole('region', { name: 'Inspector' })

test('all that is shown comes from one checkpoint, or else from the record alone', async () => {
  const { page } = story.app
  await page.getByLabel('Epoch to list').selectOption('Epoch 1')
  await open('utt001')
  await expect(page.getByTestId('moment')).toHaveText('Everything from the checkpoint at epoch 1, step 3')
  await expectPainted(page, 'posteriors')
  const listed = await page.getByTestId('utterance-row').first().locator('.value').textContent()

  await page.getByRole('button', { name: 'As recorded' }).click()
  await expect(page.getByTestId('moment')).toContainText('As recorded at epoch 1')
  await expect(track(page, 'posteriors')).toHaveCount(0)
  const [, perFrame] = /in all, −([\d.]+) per frame/.exec(await inspector().textContent())
  expect(Number(perFrame)).toBeCloseTo(Number(listed.slice(1)), 1)
})

test('a boundary that is moved, trained on and moved again stays where it was last put', async () => {
  const { page } = story.app
  const boundary = () => track(page, 'reference-phones').getByRole('slider').first()
  const nudge = async () => {
    const to = (await numberIn(boundary(), 'aria-valuenow')) + 0.01
    await boundary().press('ArrowRight')
    await expect(boundary()).toHaveClass(/pinned/)
    await expect.poll(() => numberIn(boundary(), 'aria-valuenow')).toBeCloseTo(to, 5)
    await expectOpen(page, 'utt001')
    return to
  }
  await nudge()
  await trainAgain('utt001')
  // The new run needs nothing of the one that it came from.
  fs.rmSync(at('labelled'), { recursive: true })
  const last = await nudge()
  await trainAgain('utt001')
  await page.getByRole('button', { name: 'As recorded' }).click()
  await expect(page.getByTestId('moment')).toContainText('As recorded')
  expect(await numberIn(boundary(), 'aria-valuenow')).toBeCloseTo(last, 5)
})

test('a corpus that has moved is offered to be found', async () => {
  const { app } = story
  fs.renameSync(at('htk'), at('archive'))
  await app.page.getByTestId('utterance-row').nth(1).click()
  await expect(app.page.getByText('The corpus has moved')).toBeVisible()
  await app.willPick(at('archive'))
  await app.button('Find it…').click()
  await expectOpen(app.page, 'utt002')

  fs.renameSync(at('audio'), at('sounds'))
  await app.drop([at('spoken')])
  await open('u1.0')
  await expect(inspector()).toContainText('The recording is no longer at')
  await app.willPick(at('sounds/tones'))
  await app.button('Find it…').click()
  await expectPainted(app.page, 'spectrogram')
})

test('corrected words are aligned and exported, and survive being changed and typed back', async () => {
  const { app } = story
  const aligned = () => labelsOf(app.page, 'aligned-words')
  await retype('cab')
  await expect.poll(aligned).toEqual(['cab'])
  expect(fs.readFileSync(await app.save('Export', 'CTM', 'u.ctm'), 'utf8')).toMatch(
    /^u1.0 \S+ \S+ \S+ cab\b.*\n$/,
  )

  await trainAgain('u1.0')
  await retype('')
  await expect(inspector()).toContainText('Skipped: has a corrected transcript with no words')
  await retype('cab')
  await expect.poll(aligned).toEqual(['cab'])
  await expect(app.button('New job with 1 correction')).toBeEnabled()
  await retype(tones.get('u1.0').words.join(' '))
  await expect(app.button('New job with 0 corrections')).toBeDisabled()
})

test('a picture holds the tracks that are scrolled out of sight, and no menu', async () => {
  const { app } = story
  await expectPainted(app.page, 'trellis')
  const [pane, lowest] = [
    await inspector().boundingBox(),
    await track(app.page, 'trellis').locator('canvas').boundingBox(),
  ]
  expect(lowest.y + lowest.height).toBeGreaterThan(pane.y + pane.height)
  const png = fs.readFileSync(await app.save('Export', 'Picture', 'u.png'))
  const coloursIn = (x, y, width, height) =>
    app.electron.evaluate(
      ({ nativeImage }, { png, area }) => {
        const bytes = nativeImage.createFromBuffer(Buffer.from(png, 'base64')).crop(area).toBitmap()
        return new Set(new Uint32Array(new Uint8Array(bytes).buffer)).size
      },
      { png: png.toString('base64'), area: { x: Math.round(x), y: Math.round(y), width, height } },
    )
  expect(await coloursIn(lowest.x - pane.x, lowest.y - pane.y + lowest.height - 60, 600, 55)).toBeGreaterThan(
    5,
  )
  // The menu opens under its button, over the empty end of the transcript.
  expect(await coloursIn(pane.width - 170, 46, 140, 36)).toBe(1)
  expect(await inspector().boundingBox()).toEqual(pane)
})
