import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from '@playwright/test'
import { parse as parseYaml } from 'yaml'
import { projectRoot } from '../support/cli.ts'
import { writeLatticeCorpus } from '../support/lattice-corpus.ts'
import { storyInApp } from './support/app.ts'
import {
  clickLowestPoint,
  drag,
  expectOpen,
  expectPainted,
  labelsOf,
  numberIn,
  pictureOf,
  track,
} from './support/drawn.ts'

const utterances = 24
let corpus

const story = storyInApp((folder) => {
  corpus = writeLatticeCorpus(path.join(folder, 'corpus'), { utterances })
  fs.rmSync(path.join(corpus.files.lattices, 'utt007.lat'))
})
const field = (name) => story.app.page.locator(`[name="${name}"]`)
const figure = (name) => story.app.page.locator(`[data-figure=${name}]`)
const runFile = (name) => path.join(story.folder, 'my runs/htk-mmi-1', name)

test('the form checks a job as it is typed', async () => {
  const {
    app,
    app: { page },
  } = story
  fs.mkdirSync(path.join(story.folder, 'my runs'))
  await app.willPick(path.join(story.folder, 'my runs'))
  await app.button('Change…').click()
  await expect(page.getByText(/New runs go in .*my runs/)).toBeVisible()

  await app.chooseInMenuBar('new-job')
  await page.getByTestId('recipe-htk-mmi').click()
  await expect(page.getByRole('region', { name: 'Problems' })).toHaveAttribute('data-problems', '6')
  await expect(page.getByTestId('start-job')).toBeDisabled()

  await field('corpus.features').fill(path.join(story.folder, 'absent.scp'))
  await expect(field('corpus.features')).toHaveAccessibleDescription('There is no such file')
  await app.willPick(corpus.files.features)
  await app.button('Choose a file: Features').click()
  await expect(field('corpus.features')).toHaveValue(corpus.files.features)
  const { x, y } = await field('corpus.labels').boundingBox()
  await app.drop([corpus.files.labels], { x: x + 10, y: y + 10 })
  await expect(field('corpus.labels')).toHaveValue(corpus.files.labels)
  for (const key of ['states', 'tying', 'transitions', 'lattices'])
    await field(`corpus.${key}`).fill(corpus.files[key])

  await app.unfold('model', 'stages')
  await field('stages.1.criterion.amf').fill('-1')
  await expect(field('stages.1.criterion.amf')).toHaveAttribute('aria-invalid', 'true')
  await app.expectAccessible()
  await field('stages.1.criterion.amf').fill('10')
  await field('stages.1.criterion.kind').selectOption('Boosted MMI')
  await expect(field('stages.1.criterion.boost')).toBeVisible()
  await field('stages.1.criterion.kind').selectOption('MMI')
  await field('model.layers').fill('1')
  await field('model.width').fill('48')
  await field('stages.0.minibatch.frames').fill('32')
  await expect(page.getByTestId('start-job')).toBeEnabled()
})

test('the corpus is checked unasked: an error holds the job back, and what would be skipped is listed', async () => {
  const {
    app,
    app: { page },
  } = story
  const panel = page.getByRole('region', { name: 'Corpus check' })
  await field('corpus.states').fill(corpus.files.transitions)
  await page.getByTestId('start-job').click()
  await expect(panel).toContainText(path.basename(corpus.files.transitions))
  await expect(page.getByRole('heading', { name: '2 things to settle' })).toBeVisible()
  expect(fs.readdirSync(path.join(story.folder, 'my runs'))).toEqual([])

  await field('corpus.states').fill(corpus.files.states)
  await expect(page.getByRole('row', { name: /utt007.*no lattice/ })).toBeVisible()
  await page.getByTestId('recipe-htk-mmi').scrollIntoViewIfNeeded()
  await app.screenshot('job-form')
})

test('a job is saved as YAML and opened again', async () => {
  const {
    app,
    app: { page },
  } = story
  const file = await app.save('Save YAML…', undefined, 'job.yaml')
  expect(parseYaml(fs.readFileSync(file, 'utf8'))).toMatchObject({
    corpus: corpus.files,
    model: { width: 48 },
    stages: [{}, { criterion: { kind: 'mmi', amf: 10 } }],
  })
  await page.getByTestId('recipe-demo').click()
  await expect(field('name')).toHaveValue('demo')
  await app.button('Open YAML…').click()
  await app.unfold('model')
  await expect(field('model.width')).toHaveValue('48')
})

test('MMI plots every dengamma, and a click draws an alignment that spells the transcript', async () => {
  const { page } = story.app
  await page.getByTestId('start-job').click()
  await expect(page.getByTestId('run-state')).toHaveText('Finished', { timeout: 120_000 })
  await expect(page.getByLabel('What to plot')).toHaveValue('dengamma')
  await expect(page.getByTestId('objective-plot')).toHaveAttribute(
    'data-points',
    String(3 * (utterances - 1)),
  )

  const key = await clickLowestPoint(page)
  const records = fs
    .readFileSync(runFile('records.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const dengammas = records
    .filter((record) => record.key === key && record.dengamma)
    .map(({ dengamma }) => dengamma.toPrecision(4))
  const point = await page.getByRole('button', { name: 'As recorded' }).textContent()
  expect(dengammas).toContain(/: (\S+) dengamma/.exec(point)[1].replace('−', '-'))
  expect(await labelsOf(page, 'reference-words')).toEqual(corpus.transcripts[key])
  const spelt = corpus.transcripts[key].join('').toLowerCase()
  expect((await labelsOf(page, 'reference-phones')).join('')).toBe(`sil${spelt}sil`)
  expect(await labelsOf(page, 'recognised-words')).toHaveLength(corpus.transcripts[key].length)
  await expectPainted(page, 'features', 'lattice', 'posteriors', 'occupancy', 'error')
  await story.app.expectAccessible()
})

test('the lattice is pruned by a slider', async () => {
  const { page } = story.app
  await page.getByTestId('utterance-row').first().click()
  await expectOpen(page, 'utt001')
  const arcs = () => numberIn(page.getByTestId('lattice-count'), 'data-arcs')
  const slider = track(page, 'lattice').getByRole('slider')
  await slider.press('Home')
  const all = 2 + 5 * corpus.transcripts.utt001.length
  expect(await arcs()).toBe(all)
  const before = await pictureOf(page, 'lattice')
  await slider.press('End')
  expect(await arcs()).toBeLessThan(all)
  expect((await pictureOf(page, 'lattice')).hash).not.toBe(before.hash)
  await slider.press('Home')
})

test('what-if settings recompute the gammas', async () => {
  const {
    app,
    app: { page },
  } = story
  const [dengamma, gammas] = [await figure('Dengamma').textContent(), await pictureOf(page, 'occupancy')]
  await app.button('What if').click()
  await page.getByRole('slider', { name: 'amf' }).press('End')
  await expect(figure('Dengamma')).not.toHaveText(dengamma)
  await expect.poll(async () => (await pictureOf(page, 'occupancy')).hash).not.toBe(gammas.hash)
  await app.screenshot('lattice')
  await app.button('Reset').click()
  await expect(figure('Dengamma')).toHaveText(dengamma)
  await app.button('What if').click()
})

test('a dragged boundary is saved beside the run, and the labels are left alone', async () => {
  const { page } = story.app
  const labels = fs.readFileSync(corpus.files.labels, 'utf8')
  const boundary = track(page, 'reference-phones').getByRole('slider').first()
  const word = track(page, 'reference-words').locator('.segment').first()
  await boundary.scrollIntoViewIfNeeded()
  const [from, wordBefore] = [await numberIn(boundary, 'aria-valuenow'), await word.boundingBox()]
  await drag(boundary, [0.5, 0.5], [-5, 0.5])
  const to = await numberIn(boundary, 'aria-valuenow')
  expect(to).toBeLessThan(from)
  await expect.poll(async () => (await word.boundingBox())?.x ?? Infinity).toBeLessThan(wordBefore.x)
  await expect.poll(() => fs.existsSync(runFile('corrections.json'))).toBe(true)
  expect(JSON.parse(fs.readFileSync(runFile('corrections.json'), 'utf8')).utterances).toEqual([
    {
      set: 'train',
      key: 'utt001',
      boundaries: [
        { before: 'sil', after: corpus.transcripts.utt001[0][0].toLowerCase(), occurrence: 0, seconds: to },
      ],
    },
  ])
  expect(fs.readFileSync(corpus.files.labels, 'utf8')).toBe(labels)
})

test('a skipped utterance opens with its reason, and the stage before has its own plot', async () => {
  const { page } = story.app
  await page.getByRole('radio', { name: /Skipped/ }).click()
  await page.getByTestId('utterance-row').click()
  await expectOpen(page, 'utt007')
  await expect(page.getByRole('region', { name: 'Inspector' })).toContainText('Skipped: has no lattice')
  await expectPainted(page, 'features')
  await page.getByRole('radio', { name: 'cross-entropy' }).click()
  await expect(page.getByTestId('objective-plot')).toHaveAttribute('data-points', String(4 * utterances))
  await expect(page.getByText('Minibatch', { exact: true })).toBeVisible()
  await expect.poll(() => labelsOf(page, 'reference-words')).toEqual(corpus.transcripts.utt007)
})

test('two stages are compared', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.chooseInMenuBar('compare')
  await expect(page.getByTestId('compared-curves')).toHaveAttribute('data-epochs', '4 3')
  await expect(page.getByRole('row', { name: 'stage.criterion.kind cross-entropy mmi' })).toBeVisible()
  const rows = page.getByTestId('changed-row')
  const changes = (await rows.locator('.better, .worse').allTextContents()).map((text) =>
    Number(text.replace(/[+−]/, '')),
  )
  expect(changes).toEqual(changes.toSorted((a, b) => b - a))
  await rows.nth(1).click()
  const key = await rows.nth(1).getAttribute('data-key')
  await expect(page.locator(`[data-testid=alignment-view][data-key=${key}]`)).toHaveCount(2)
  await expect
    .poll(() => labelsOf(page, 'reference-words'))
    .toEqual([...corpus.transcripts[key], ...corpus.transcripts[key]])
  await app.expectAccessible()
})

test('beam training shows its tree, and where the reference fell off', async () => {
  const {
    app,
    app: { page },
  } = story
  await app.button('Job').click()
  await app.unfold('stages')
  await field('stages.0.epochs').fill('1')
  await field('stages.1.criterion.kind').selectOption('Cross entropy over beam')
  await field('stages.1.criterion.beamSize').fill('2')
  await page.getByTestId('start-job').click()
  await expect(page.getByTestId('run-state')).toHaveText('Finished', { timeout: 120_000 })
  await clickLowestPoint(page)
  await page.getByRole('slider', { name: 'Replay' }).press('Home')
  await expect(page.getByTestId('moment')).toContainText('Everything from')
  await expectPainted(page, 'beam')
  const falls = Number(/\d+/.exec(await page.getByText('Fell off the beam').textContent()))
  await expect(page.getByTestId('mark')).toHaveCount(falls)
  await track(page, 'beam').scrollIntoViewIfNeeded()
  const [mark, canvas] = [
    await page.getByTestId('mark').first().boundingBox(),
    await track(page, 'beam').locator('canvas').boundingBox(),
  ]
  await page.mouse.move(mark.x + mark.width / 2, canvas.y + 5)
  await expect(page.getByTestId('readout')).toContainText('The reference fell off here')
})

test('what-if tightens CTC’s delay constraint, and the trellis shows it', async () => {
  const { page } = story.app
  await story.app.button('Job').click()
  await story.app.unfold('stages')
  await field('stages.1.criterion.kind').selectOption('CTC')
  await field('stages.1.criterion.delay').fill('40')
  await page.getByTestId('start-job').click()
  await expect(page.getByRole('heading', { name: 'CTC' })).toBeVisible()
  await expect(page.getByTestId('run-state')).toHaveText('Finished', { timeout: 120_000 })
  await clickLowestPoint(page)
  await page.getByRole('slider', { name: 'Replay' }).press('Home')
  await expect(page.getByTestId('moment')).toContainText('Everything from')
  await expectPainted(page, 'trellis')
  const objective = async () => Number((await figure('Objective').textContent()).replace('−', '-'))
  const [loose, trellis] = [await objective(), await pictureOf(page, 'trellis')]
  await story.app.button('What if').click()
  await page.getByRole('slider', { name: 'Delay' }).press('Home')
  await expect.poll(objective).toBeLessThan(loose)
  await expect.poll(async () => (await pictureOf(page, 'trellis')).hash).not.toBe(trellis.hash)
})

test('a dropped folder of recordings becomes a job’s corpus, and stays under another recipe', async () => {
  const recordings = path.join(projectRoot, 'resources/demo/train')
  await story.app.drop([recordings])
  await expect(field('corpus.train')).toHaveValue(recordings)
  await story.app.page.getByTestId('recipe-hybrid').click()
  await expect(field('name')).toHaveValue('hybrid')
  await expect(field('corpus.train')).toHaveValue(recordings)
})
