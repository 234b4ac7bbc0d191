import { expect, test } from 'vitest'
import { seededRandom } from '../../../../e2e/support/random.ts'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { RunFollower } from '../../runs/view/run-follower.ts'
import { newRun, scored } from '../../runs/view/testing/written-run.ts'
import { durationFindings } from './duration-signal.ts'
import { ranked } from './ranking.ts'
import { recordFindings } from './record-findings.ts'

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
  const suspects = ranked(recordFindings(madeUpRun()))
  expect(suspects).toHaveLength(keys.length)
  expect(suspects.filter(({ standsOut }) => standsOut)).toMatchObject([
    { key: 'u7', reasons: [expect.stringContaining('Fits its transcript badly')] },
  ])
})

test('listening adds what it finds, and never clears what the records flagged', () => {
  const heard = keys.map((key) => ({
    key,
    score: key === 'u30' ? 20 : 0,
    reasons: key === 'u30' ? ['B for A'] : [],
  }))
  const suspects = ranked([...recordFindings(madeUpRun()), ...heard])
  expect(suspects.filter(({ standsOut }) => standsOut)).toMatchObject([
    { key: 'u30', reasons: ['B for A'] },
    { key: 'u7' },
  ])
  expect(suspects.at(-1).reasons).toEqual(['Nothing stands out'])
})

test('the first minibatches of an untrained model are not suspects', () => {
  const writer = newRun(scratch())
  keys.forEach((key, index) =>
    writer.record(scored(key, { frames: 100, objective: index < 8 ? 30 * index - 400 : -100 - index / 4 })),
  )
  writer.epoch({ stage: 'main', epoch: 1, step: 1, objective: 0, frames: 1, seconds: 1, skipped: 0 })
  writer.close({ state: 'finished' })
  expect(ranked(recordFindings(new RunFollower(writer.folder).read()))[0]).toMatchObject({
    key: 'u0',
    standsOut: false,
  })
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
