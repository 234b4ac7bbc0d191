import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import fs from 'node:fs'
import { afterEach, expect, it, vi } from 'vitest'
import { resultOf } from '../../../e2e/support/run-result.ts'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { resolveJob } from '../../engine/jobs/load-job.ts'
import { smallLatticeJob } from '../../engine/jobs/testing/small-jobs.ts'
import { listCheckpoints, readStatus } from '../../engine/runs/run-folder.ts'
import { JobHost } from './job-host.ts'
import { inProcess, inThread, runnerFor } from './job-runners.ts'

const newFolder = scratchFolders()
const whole = smallLatticeJob(newFolder())
const short = { ...whole, stages: whole.stages.slice(0, 1) }
const endless = resolveJob(short, ['epochs=100000'])
const host = new JobHost({ ask: async () => undefined })
afterEach(() => host.stopAll())

const shown = (folder) => host.shown(folder, readStatus(folder))
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 })

async function start(job) {
  const folder = newFolder()
  await host.start(folder, job)
  return folder
}

it('jobs take turns in the order given, past a cancelled one and one that cannot begin', async () => {
  const first = await start(endless)
  host.pause(first)
  const waiting = [await start(short), await start(short), await start(short), await start(short)]
  const [second, cancelled, broken, last] = waiting
  expect(waiting.map(shown)).toMatchObject([1, 2, 3, 4].map((jobsAhead) => ({ state: 'queued', jobsAhead })))
  host.stop(cancelled)
  fs.writeFileSync(`${broken}/job.yaml`, 'stages: 7')
  expect([cancelled, last].map(shown)).toMatchObject([{ state: 'stopped' }, { jobsAhead: 3 }])

  host.stop(first)
  await until(() => expect(host.isBusy).toBe(false))
  expect([first, ...waiting].map(shown)).toMatchObject([
    { state: 'stopped' },
    { state: 'finished' },
    { state: 'stopped', step: 0 },
    { state: 'failed', error: expect.stringMatching(/job\.yaml: .*damaged/) },
    { state: 'finished' },
  ])
  const endOf = (folder) => Date.parse(readStatus(folder).updatedAt)
  const beginningOf = (folder) => fs.statSync(listCheckpoints(folder)[0].file).mtimeMs
  expect(beginningOf(second)).toBeGreaterThan(endOf(first))
  expect(beginningOf(last)).toBeGreaterThan(endOf(second))

  const unqueued = await start(short)
  await until(() => expect(host.isBusy).toBe(false))
  expect(resultOf(second)).toEqual(resultOf(unqueued))
})

it('resuming waits its turn too, and stopping everything starts nothing', async () => {
  const [first, second] = [await start(endless), await start(short)]
  host.stop(second)
  await Promise.all([host.resume(second), host.resume(second)])
  expect(shown(second)).toMatchObject({ state: 'queued', jobsAhead: 1 })
  await host.stopAll()
  expect([first, second].map(shown)).toMatchObject([{ state: 'stopped' }, { state: 'stopped', step: 0 }])
  expect([host.isBusy, host.queued]).toEqual([false, 0])
})

it('a job on the GPU has a process of its own, whose death spoils no other job', async () => {
  expect([runnerFor({ device: 'cuda' }), runnerFor({ device: 'cpu' })]).toEqual([inProcess, inThread])
  const children = []
  const note = (message) => children.push(message.process)
  subscribe('child_process', note)
  const apart = new JobHost({ ask: async () => undefined }, () => inProcess)
  const [doomed, next] = [newFolder(), newFolder()]
  try {
    await apart.start(doomed, endless)
    await apart.start(next, endless)
    children[0].kill('SIGKILL')
    await until(() => expect(readStatus(next).step).toBeGreaterThan(0))
    expect(apart.shown(doomed, readStatus(doomed))).toMatchObject({
      state: 'failed',
      error: expect.stringContaining('process ended unexpectedly'),
    })
    apart.pause(next)
    await until(() => expect(readStatus(next).state).toBe('paused'))
  } finally {
    await apart.stopAll()
    unsubscribe('child_process', note)
  }
  expect(children).toHaveLength(2)
  expect(readStatus(next)).toMatchObject({ state: 'stopped', step: listCheckpoints(next).at(-1).step })
})
