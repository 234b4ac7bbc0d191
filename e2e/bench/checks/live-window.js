// The same job from the window, with its plots live, and from the command line.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { _electron } from '@playwright/test'
import { ensureElectron, hasDisplay } from '../../../resources/scripts/setup/electron.js'
import { root } from '../../../resources/scripts/setup/shell.js'
import { requireDebianPackages } from '../../../resources/scripts/setup/system.js'
import { dropFiles } from '../../support/drop-files.js'
import { timesOf, train, writeJob } from '../harness/jobs.js'
import { agreement, alternate, framesPerSecond } from '../harness/measure.js'
import { crossEntropyJob, htkCorpus, sequenceJob } from '../harness/workloads.js'

/** A virtual display, if there is no real one. */
async function openDisplay() {
  if (hasDisplay()) return { env: process.env, close() {} }
  requireDebianPackages(['xvfb'], 'Timing the window without a display')
  const server = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1600x1000x24'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  })
  const [number] = await once(server.stdout, 'data')
  return { env: { ...process.env, DISPLAY: `:${parseInt(number)}` }, close: () => server.kill() }
}

async function trainInWindow(scratch, job, env) {
  const profile = fs.mkdtempSync(path.join(scratch, 'profile-'))
  const flags = [`--user-data-dir=${profile}`, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])]
  const app = await _electron.launch({ executablePath: ensureElectron(), args: [root, ...flags], env })
  try {
    const page = await app.firstWindow()
    await page.getByText('No runs yet').waitFor()
    await dropFiles(page, [writeJob(scratch, job)])
    await page.getByTestId('start-job').click()
    await page.getByTestId('objective-plot').locator('canvas').first().waitFor({ timeout: 120_000 })
    // The folder is watched and not the page, where Playwright's polling would be timed too.
    const run = path.join(profile, 'runs', `${job.name}-1`)
    const state = () => JSON.parse(fs.readFileSync(path.join(run, 'status.json'), 'utf8')).state
    while (state() === 'running') await new Promise((resolve) => setTimeout(resolve, 500))
    return timesOf(run)
  } finally {
    await app.close()
  }
}

export default async function* liveWindow(bench) {
  const { an4, scratch, rounds } = bench
  const corpus = htkCorpus(an4)
  const settings = { threads: 2, epochs: 2 }
  const jobs = {
    'Cross entropy': crossEntropyJob(corpus, settings),
    MMI: sequenceJob(bench, 'mmi', corpus, { ...settings, utterances: 4, smoothing: 0.95 }),
  }
  const display = await openDisplay()
  try {
    for (const [name, job] of Object.entries(jobs)) {
      const { first, second, ratios } = await alternate(
        rounds,
        () => trainInWindow(scratch, job, display.env),
        () => train(scratch, job),
      )
      const objectives = [first, second].map(({ epochs }) => epochs.map(({ objective }) => objective))
      yield {
        work: `${name} in the window against the command line, 2 threads`,
        ours: framesPerSecond(first.frames, first.seconds),
        other: framesPerSecond(second.frames, second.seconds),
        ratios,
        least: 0.9,
        agreements: [agreement('objective', ...objectives, 1e-9)],
      }
    }
  } finally {
    display.close()
  }
}
