import { expect, test } from 'vitest'
import { seededRandom } from '../../../../e2e/support/random.ts'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { RunFollower } from '../../runs/view/run-follower.ts'
import { newRun, scored } from '../../runs/view/testing/written-run.ts'
import { durationFindings } from './duration-signal.ts'
import { rankUtterances } from './ranking.ts'
import { describeRehearing } from './rehearing-signal.ts'

const scratch = scratchFolders()
const keys = Array.from({ length: 60 }, (_, index) => `u${index}`)

/** Six epochs in which `u7` fits badly until it is learnt by heart. */
function madeUpRun() {
  const random = seededRandom(1)
  const writer = newRun(scratch())
  for (let epoch = 1; epoch <= 6; epoch++) {
    keys.forEach((key, index) => {
      const frames = 100 + 20 * index
      const loss =
        frames / (4 * epoch) +
        0.2 * Math.sqrt(frames) * random.normal() +
        (key === 'u7' && epoch < 5 ? 25 : 0)
      writer.record(scored(key, { epoch, frames, objective: -loss }))
    })
    writer.epoch({ stage: 'main', epoch, step: epoch, objective: 0, frames: 1, seconds: 1, skipped: 0 })
  }
  writer.close({ state: 'finished' })
  return new RunFollower(writer.folder).read()
}

test('a short utterance that is later learnt by heart still comes first, once, and alone is flagged', () => {
  const ranked = rankUtterances(madeUpRun())
  expect(ranked).toHaveLength(keys.length)
  expect(ranked.filter(({ standsOut }) => standsOut)).toMatchObject([
    { key: 'u7', reasons: [expect.stringContaining('Fits its transcript badly')] },
  ])
})

test('words that the model much prefers outrank a high loss', () => {
  const rehearings = keys.map((key) => ({
    key,
    said: ['A'],
    heard: [key === 'u30' ? 'B' : 'A'],
    margin: key === 'u30' ? 20 : 0,
  }))
  expect(rankUtterances(madeUpRun(), [rehearings])[0]).toMatchObject({
    key: 'u30',
    reasons: ['The model hears “B” for “A”'],
  })
})

test.each([
  ['A B C', 'A C', 'The model does not hear “B”'],
  ['A A', 'A A A', 'The model hears “A” after “A”, which the transcript lacks'],
  ['B', 'A B', 'The model hears “A” at the start, which the transcript lacks'],
])('"%s" heard as "%s" is put in words', (said, heard, words) => {
  expect(describeRehearing({ said: said.split(' '), heard: heard.split(' ') })).toBe(words)
})

test('squeezed labels are found, with their place', () => {
  const pathOf = (blanks) =>
    blanks.flatMap((frames, label) => [1 + (label % 2), 1, ...(frames ? [0, frames] : [])])
  const paths = new Map(
    keys.map((_, key) => [key, pathOf(key === 3 ? [4, 4, 0, 0, 0, 6] : [4, 4, 4, 4, 4, 4])]),
  )
  const findings = durationFindings(paths, 0)
  expect([...findings.keys()]).toEqual([3])
  expect(findings.get(3)).toMatchObject({ ratio: expect.closeTo(0.2), at: 0.5 })
})
