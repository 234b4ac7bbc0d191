import path from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { decodeCorpus, readRecords } from '../../electron/engine/index.ts'
import { trainOnMisheardTones } from '../support/misheard-tones.ts'
import { scratchFolders } from '../support/scratch.ts'

const folder = scratchFolders()()
const counts = { words: 17, substitutions: 2, deletions: 4, insertions: 0 }
let trained
beforeAll(() => (trained = trainOnMisheardTones(folder, ['cross-entropy', 'smbr'])))

test('sMBR trains a model that subsamples', () => {
  const records = [...readRecords(trained.run)].filter(({ stage }) => stage === 'smbr')
  expect(records).toHaveLength(40)
  for (const { dengamma } of records) expect(dengamma).toBeGreaterThan(0.4)
})

test('a stage’s error rate keeps the words of recordings that could not be read or searched, and says so', () => {
  const { stages, notes } = trained.summary
  expect(stages.map(({ dev }) => dev)).toMatchObject([counts, counts])
  expect(notes.join('\n')).toMatch(
    /2 words of 1 unreadable recording as deleted[^]*reached no end in 1 utterance, such as "short"/,
  )
})

test('decoding gives the same errors, each with its place and time', async () => {
  const result = await decodeCorpus({ model: trained.run, data: path.join(folder, 'dev'), threads: 2 })
  const utterances = Object.fromEntries(result.utterances.map((utterance) => [utterance.key, utterance]))
  expect(result).toMatchObject({ errorRate: counts, unfinished: ['short'] })
  expect(utterances).toMatchObject({
    a1: { errors: 0, failure: undefined },
    a2: { alignment: [['ca'], ['ab'], ['bad', ''], ['cd']] },
    cut: { failure: 'unreadable', deletions: 2 },
    short: { failure: 'search' },
  })
  expect(utterances.b1.times).toHaveLength(5)
  utterances.b1.times.forEach(([start], at) =>
    expect(Math.abs(start - trained.starts.b1[at])).toBeLessThan(0.05),
  )
})
