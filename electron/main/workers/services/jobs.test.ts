import { expect, test, vi } from 'vitest'
import { loadJob } from '../../../engine/jobs/load-job.ts'
import { Errand, Gauge } from '../gauge.ts'
import { check } from './jobs.ts'

test('a corpus check gives up when another takes its place', async () => {
  const errand = new Errand()
  const first = errand.next()
  errand.next()
  expect(await check(loadJob('demo'), first)).toMatchObject({
    utterances: 0,
    errors: ['The work was stopped.'],
  })
})

test('the time left is that of the activity under way', () => {
  const errand = new Errand()
  const { report } = new Gauge(errand.next())
  const now = vi.spyOn(performance, 'now')
  for (const [seconds, activity, share] of [
    [0, 'first', 0],
    [100, 'größer', 0],
    [110, 'größer', 0.25],
  ]) {
    now.mockReturnValue(1000 * seconds)
    report(activity, share)
  }
  now.mockRestore()
  expect(errand.progress).toEqual({ activity: 'größer', share: 0.25, secondsLeft: 30 })
})
