import { expect, test } from 'vitest'
import { sampleInBatches } from './sample.ts'

const utterances = Array.from({ length: 12 }, (_, at) => ({ key: String(at), frames: 2000 + 200 * at }))
const corpus = {
  utterances,
  frames: 37_200,
  indexOf: Number,
  loader: { load: (at) => (at === 3 ? { reason: 'has NaN' } : {}) },
}

test('a sample is spread along the list, batched by length, and passes over what cannot be read', () => {
  expect([...sampleInBatches(corpus, 12_400)]).toEqual([['9', '6'], ['0']])
  const shares = []
  Array.from(sampleInBatches(corpus, 12_400, (share) => shares.push(share)))
  expect(shares).toEqual([7000 / 9000, 1])
})
