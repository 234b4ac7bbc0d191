import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { lexiconOf } from '../text/lexicon.ts'
import { isInstalled, writeFiles } from '../formats/speech/testing/recordings.ts'
import { randomFrom } from '../backend/random.ts'
import { alignWords, compareErrorRates, countErrors, errorRate, homophoneForm } from './error-rate.ts'
import { tuneWeights } from './decoding/tuning.ts'

const scratch = scratchFolders()

test('errors are counted by kind, whatever the case', () => {
  expect(countErrors([...'abcdef'], [...'AxcefG'])).toEqual({
    words: 6,
    errors: 3,
    substitutions: 1,
    deletions: 1,
    insertions: 1,
  })
  expect(countErrors([], ['a']).insertions).toBe(1)
  expect(countErrors(['a'], []).deletions).toBe(1)
})

test('an alignment holds a right word alone, and an error as what was said and what was heard', () => {
  expect(alignWords([...'abcde'], [...'AxcEf'])).toEqual([
    ['a'],
    ['b', 'x'],
    ['c'],
    ['d', ''],
    ['e'],
    ['', 'f'],
  ])
})

test('only words with all the same pronunciations are homophones', () => {
  const form = homophoneForm(
    lexiconOf([
      ['O', ['ow']],
      ['OH', ['ow']],
      ['OWE', ['ow']],
      ['OWE', ['ow', 'w']],
    ]),
  )
  expect(['oh', 'OWE', 'ow'].map((word) => countErrors(['O'], [word], form).errors)).toEqual([0, 1, 1])
})

test.skipIf(!isInstalled('sctk'))('the counts equal sclite’s, ties included', () => {
  const below = randomFrom(1)
  const sentence = () => Array.from({ length: below(14) }, () => 'abcdeA'[below(6)])
  const pairs = Array.from({ length: 3000 }, () => [sentence(), sentence()])
  const trn = (side) => pairs.map((pair, index) => `${pair[side].join(' ')} (s_${index})\n`).join('')
  const cwd = writeFiles(scratch(), { ref: trn(0), hyp: trn(1) })
  const report = execFileSync('sctk', 'sclite -r ref trn -h hyp trn -i spu_id -o pra stdout'.split(' '), {
    cwd,
    encoding: 'utf8',
  })
  const scored = [...report.matchAll(/id: \(s_(\d+)\)\nScores: \(#C #S #D #I\) \d+ (.*)/g)]
  expect(scored).toHaveLength(pairs.length)
  for (const [, index, counts] of scored) {
    const { substitutions, deletions, insertions } = countErrors(...pairs[index])
    expect(`${substitutions} ${deletions} ${insertions}`).toBe(counts)
  }
})

const oneWordEach = (isWrong) =>
  Array.from({ length: 1000 }, (_, index) => countErrors(['a'], [isWrong(index) ? 'b' : 'a']))

test('the interval of independent words is the binomial one', () => {
  const { wer, interval } = errorRate(oneWordEach((index) => index < 200))
  const halfWidth = 196 * Math.sqrt((0.2 * 0.8) / 1000)
  expect(wer).toBe(20)
  expect(Math.abs(interval[0] - (20 - halfWidth))).toBeLessThan(0.25)
  expect(Math.abs(interval[1] - (20 + halfWidth))).toBeLessThan(0.25)
})

test('pairing shows a small, consistent gain, and no gain between unlike systems of equal rate', () => {
  const baseline = oneWordEach((index) => index < 200)
  const better = compareErrorRates(
    oneWordEach((index) => index < 190),
    baseline,
  )
  expect(better.difference).toBe(-1)
  expect(better.interval[1]).toBeLessThan(0)
  const { interval } = compareErrorRates(
    oneWordEach((index) => index >= 800),
    baseline,
  )
  expect([interval[0] < -3, interval[1] > 3]).toEqual([true, true])
})

test('tuning finds the least errors, keeps what is fixed, and stays put on a tie', () => {
  const start = { lmWeight: 10, wordPenalty: 0, priorScale: 1 }
  const bowl = ({ lmWeight, wordPenalty, priorScale }) =>
    Math.abs(lmWeight - 40) + Math.abs(wordPenalty + 25) + Math.abs(priorScale - 0.25)
  expect(tuneWeights(start, {}, bowl)).toEqual({ lmWeight: 40, wordPenalty: -25, priorScale: 0.25 })
  expect(tuneWeights(start, { lmWeight: 3, priorScale: 0 }, bowl)).toEqual({
    lmWeight: 3,
    wordPenalty: -25,
    priorScale: 0,
  })
  expect(tuneWeights(start, {}, () => 7)).toEqual(start)
})
