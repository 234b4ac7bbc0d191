// The job queue, and jobs that fail while the window watches.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from '@playwright/test'
import { resolveJob, runJob } from '../../electron/engine/index.ts'
import { smallLatticeJob } from '../../electron/engine/jobs/testing/small-jobs.ts'
import { listCheckpoints, readStatus } from '../../electron/engine/runs/run-folder.ts'
import { cliScript } from '../support/cli.ts'
import { resultOf } from '../support/run-result.ts'
import { canMountSmallDisk, mountSmallDisk } from '../support/small-disk.ts'
import { App, storyInApp } from './support/app.ts'

let job, undisturbed
const story = storyInApp(async (folder) => {
  job = smallLatticeJob(path.join(folder, 'corpus'))
  undisturbed = resultOf((await runJob({ job, folder: path.join(folder, 'undisturbed') })).folder)
})
const state = () => story.app.page.getByTestId('run-state')

/** Opens a run whose process was killed early in its first stage. */
async function openKilledRun(folder) {
  await story.app.button('Home').click()
  const file = path.join(story.folder, 'job.yaml')
  fs.writeFileSync(file, JSON.stringify(job))
  const child = spawn(process.execPath, [cliScript, 'train', file, '--out', folder], { stdio: 'ignore' })
  const exited = once(child, 'exit')
  while (child.exitCode === null && listCheckpoints(folder).length === 0) await sleep(1)
  child.kill('SIGKILL')
  await exited
  await story.app.willPick(folder)
  await story.app.chooseInMenuBar('open-run')
  await expect(state()).toHaveText('Interrupted')
}

async function expectFailure(message) {
  await expect(story.app.page.getByRole('alert')).toContainText(message)
  await expect(state()).toHaveText('Failed')
}

async function resumeToTheEnd(folder) {
  await story.app.button('Resume').click()
  await expect(state()).toHaveText('Finished')
  await expect(story.app.page.getByTestId('objective-plot')).toHaveAttribute('data-points', '48')
  expect(resultOf(folder)).toEqual(undisturbed)
}

test('a full disk ends the job with a reason, and Resume finishes it', async () => {
  test.skip(!canMountSmallDisk, 'needs a mount namespace')
  const disk = await mountSmallDisk(fs.mkdtempSync(path.join(story.folder, 'disk-')))
  const folder = path.join(disk.folder, 'run')
  try {
    await openKilledRun(folder)
    disk.leave(16_384)
    await story.app.button('Resume').click()
    await expectFailure('the disk is full (ENOSPC). Make room, then resume the run.')
    disk.leave(Infinity)
    await resumeToTheEnd(folder)
    await story.app.button('Home').click()
  } finally {
    disk.remove()
  }
})

test('a vanished file and then a dead thread each end the job with a reason, and Resume finishes it', async () => {
  const { app } = story
  const folder = path.join(story.folder, 'unlucky')
  await openKilledRun(folder)
  const { lattices } = job.corpus
  fs.renameSync(lattices, `${lattices}-gone`)
  await app.button('Resume').click()
  await expectFailure(`${lattices}: no such file`)
  fs.renameSync(`${lattices}-gone`, lattices)

  await app.electron.evaluate(() => {
    const endAtFirstStatus = (worker) =>
      worker.on('message', ({ kind }) => {
        if (kind !== 'status') return
        process.off('worker', endAtFirstStatus)
        void worker.terminate()
      })
    process.on('worker', endAtFirstStatus)
  })
  await app.button('Resume').click()
  await expectFailure('The training thread ended unexpectedly')
  await resumeToTheEnd(folder)
})

async function startJob(name, ...settings) {
  const { app } = story
  const file = path.join(story.folder, `${name}.yaml`)
  fs.writeFileSync(file, JSON.stringify(resolveJob({ ...job, name }, settings)))
  await app.drop([file])
  await app.page.getByTestId('start-job').click()
  await expect(app.page.getByRole('heading', { name, exact: true })).toBeVisible()
}

async function openRun(name) {
  await story.app.button('Home').click()
  await story.app.page.getByTestId('recent-run').filter({ hasText: name }).click()
}

test('jobs wait in a queue, where they can be cancelled or started at once', async () => {
  const {
    app,
    app: { page },
  } = story
  await startJob('long', 'epochs=100000')
  await app.button('Pause').click()
  await expect(state()).toHaveText('Paused')
  for (const name of ['patient', 'cancelled', 'urgent']) {
    await startJob(name)
    await expect(state()).toHaveText('Queued')
  }
  await expect(page.getByText('Waiting for 3 jobs to end.')).toBeVisible()
  await app.expectAccessible()
  await app.button('Start now').click()
  await expect(state()).toHaveText('Finished')

  await openRun('cancelled')
  await app.button('Cancel').click()
  await expect(state()).toHaveText('Stopped')
  await app.button('Home').click()
  const newest = state().and(page.locator('[data-testid=recent-run]:nth-child(-n+4) *'))
  await expect(newest).toHaveText(['Finished', 'Stopped', 'Queued', 'Paused'])

  await openRun('long')
  await app.button('Stop').click()
  await app.button('Home').click()
  await expect(newest).toHaveText(['Finished', 'Stopped', 'Finished', 'Stopped'])
})

test('logging out of Windows waits for a checkpoint', async () => {
  test.skip(process.platform === 'darwin', 'there, logging out quits the app in the usual way')
  await startJob('overnight', 'epochs=100000')
  await expect(story.app.page.getByTestId('objective-plot')).not.toHaveAttribute('data-points', '0')
  const { electron } = story.app
  const closed = electron.waitForEvent('close')
  const waits = await electron.evaluate(({ BrowserWindow }) => {
    let waits = false
    BrowserWindow.getAllWindows()[0].emit('query-session-end', { preventDefault: () => (waits = true) })
    return waits
  })
  await closed
  const folder = path.join(story.folder, 'profile/runs/overnight-1')
  expect(waits).toBe(true)
  expect(readStatus(folder)).toMatchObject({ state: 'stopped', step: listCheckpoints(folder).at(-1).step })
  story.app = await App.launch(story.folder)
})
