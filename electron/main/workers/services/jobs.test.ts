import { expect, test } from 'vitest'
import { loadJob } from '../../../engine/jobs/load-job.ts'
import { checkCorpusUntil } from './jobs.ts'

test('a corpus check gives up when its flag is set', async () => {
  expect(await checkCorpusUntil(loadJob('demo'), Int32Array.of(1))).toMatchObject({
    utterances: 0,
    errors: ['The check was stopped.'],
  })
})
