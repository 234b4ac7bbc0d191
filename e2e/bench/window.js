// How quickly the real app opens and scrolls large things. Build first; with no display, run under xvfb-run.
//   node e2e/bench/window.js
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { _electron } from '@playwright/test'
import { writeTextGrid } from '../../dist/electron/engine/formats/textgrid.js'
import { RunWriter } from '../../dist/electron/engine/runs/run-writer.js'
import { Job } from '../../dist/electron/engine/schema/job/job.js'
import { findElectron } from '../../resources/scripts/setup/electron.js'
import { root } from '../../resources/scripts/setup/shell.js'
import { dropFiles } from '../support/drop-files.js'
import { median } from './harness/measure.js'

/* global document, requestAnimationFrame, WheelEvent, PointerEvent */

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-'))

/** 50 epochs of 20,000 utterances, each with a path of 40 runs. */
function writeLargeRun() {
  const job = Job.parse({ name: 'large', corpus: {}, stages: [{ name: 'ctc', criterion: { kind: 'ctc' } }] })
  const writer = RunWriter.create(path.join(scratch, 'large'), job, 'training')
  const bestPath = Array.from({ length: 80 }, (_, index) => 1 + (index % 23))
  for (let row = 0; row < 1e6; row++) {
    const objective = (-300 * Math.exp(Math.random() + Math.random() + Math.random())) / (1 + row / 2e4)
    const moment = { stage: 'ctc', epoch: 1 + Math.floor(row / 2e4), step: row >> 4 }
    writer.record({
      ...moment,
      key: `speaker-${row % 2e4}`,
      frames: 480,
      status: 'scored',
      objective,
      path: bestPath,
    })
    if (row % 1e4 === 0) writer.sync()
  }
  writer.close({ state: 'finished' })
  return writer.folder
}

/** 16 kHz noise, with a word every 0.4 s and a phone every 0.1 s. */
function writeHourOfAudio() {
  const [seconds, sampleRate] = [3600, 16_000]
  const samples = new Int16Array(seconds * sampleRate).map(
    (_, at) => (Math.random() - 0.5) * 9000 * Math.sin(at / 3000),
  )
  const header = `NIST_1A\n   1024\nsample_count -i ${samples.length}\nsample_rate -i ${sampleRate}\nchannel_count -i 1\nsample_n_bytes -i 2\nsample_byte_format -s2 01\nend_head\n`
  const [audio, grid] = ['hour.sph', 'hour.TextGrid'].map((name) => path.join(scratch, name))
  fs.writeFileSync(audio, Buffer.concat([Buffer.from(header.padEnd(1024)), Buffer.from(samples.buffer)]))
  const tier = (name, length) => ({
    name,
    intervals: Array.from({ length: seconds / length }, (_, index) => ({
      start: index * length,
      end: (index + 1) * length,
      text: name[0],
    })),
  })
  writeTextGrid(grid, { duration: seconds, tiers: [tier('words', 0.4), tier('phones', 0.1)] })
  return [grid, audio]
}

function trainDemo() {
  const out = path.join(scratch, 'demo')
  execFileSync(
    process.execPath,
    [path.join(root, 'electron/cli/latticework.js'), 'train', 'demo', '--out', out, '--set', 'epochs=1'],
    { stdio: 'ignore' },
  )
  return out
}

/** Milliseconds from dropping files on the window until a frame has been drawn with `selector` in it. */
async function timeToOpen(page, files, selector) {
  const started = performance.now()
  await dropFiles(page, files)
  await page.waitForFunction((selector) => document.querySelector(selector), selector, { timeout: 120_000 })
  await page.evaluate(() => new Promise(requestAnimationFrame))
  return performance.now() - started
}

/** Frames a second while every frame scrolls the element sideways, to and fro. */
function panRate(locator) {
  return locator.evaluate(async (element) => {
    const frames = 120
    const started = performance.now()
    for (let frame = 0; frame < frames; frame++) {
      element.dispatchEvent(new WheelEvent('wheel', { deltaX: frame % 60 < 30 ? -6 : 6, cancelable: true }))
      await new Promise(requestAnimationFrame)
    }
    return (1000 * frames) / (performance.now() - started)
  })
}

/** Milliseconds from a press on a row until all its heat maps have arrived. */
function timeToOpenUtterance(row) {
  return row.evaluate(async (row) => {
    const started = performance.now()
    row.dispatchEvent(new PointerEvent('pointerdown', { bubbles: true }))
    const isOpen = () =>
      document.querySelector(`[data-key="${row.dataset.key}"] [data-track=posteriors]`) &&
      !document.querySelector('[aria-busy=true]')
    while (!isOpen()) await new Promise(requestAnimationFrame)
    return performance.now() - started
  })
}

const [large, hour, demo] = [writeLargeRun(), writeHourOfAudio(), trainDemo()]
const flags = [
  `--user-data-dir=${path.join(scratch, 'profile')}`,
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
]
const app = await _electron.launch({ executablePath: findElectron(), args: [root, ...flags] })
try {
  const page = await app.firstWindow()
  await page.getByText('No runs yet').waitFor()
  const results = { 'load average': os.loadavg()[0] }

  await timeToOpen(page, [demo], '[data-testid=utterance-row]')
  const opened = []
  for (let row = 0; row < 16; row++)
    opened.push(await timeToOpenUtterance(page.getByTestId('utterance-row').nth(row)))
  results['first utterance of a run opens, ms'] = opened[0]
  results['later ones, median, ms'] = median(opened.slice(1))

  results['an hour of audio opens, ms'] = await timeToOpen(page, hour, '[data-key=hour] .segment')
  for (const span of ['30 min', '7 s']) {
    for (let press = 0; press < (span === '7 s' ? 8 : 1); press++) await page.keyboard.press('=')
    results[`scrolls with ${span} in view, frames/s`] = await panRate(page.getByTestId('alignment-view'))
  }
  const { memory } = (await app.evaluate(({ app }) => app.getAppMetrics())).find(({ type }) => type === 'Tab')
  results['renderer’s memory, MB'] = memory.workingSetSize / 1024

  results['1,000,000 records open, ms'] = await timeToOpen(page, [large], '[data-points="1000000"] canvas')
  await page.getByRole('button', { name: 'Zoom the plot in' }).click()
  results['half of them pan, frames/s'] = await panRate(page.getByTestId('plot-area'))

  for (const [name, value] of Object.entries(results))
    console.log(`${name.padEnd(44)}${value.toFixed(1).padStart(8)}`)
} finally {
  await app.close()
  fs.rmSync(scratch, { recursive: true, force: true })
}
