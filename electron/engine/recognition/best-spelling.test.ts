import { expect, test } from 'vitest'
import { TokenSpeller } from '../text/token-speller.ts'
import { wordsOfLabels } from '../text/tokens.ts'
import { bestSpelling } from './best-spelling.ts'
import { spikesOf } from './ctc-paths.ts'
import { randomScores, scoresOfPath, sequencesOf } from './testing/toy-task.ts'

const tokens = { classNames: ['<blk>', '▁aa', '▁a', 'a', '▁'], blank: 0, separator: null, unit: 'pieces' }
const speller = new TokenSpeller(tokens)
const labelsFor = (words, scores) => [
  ...speller.targetOf(words, (lattices) => bestSpelling(lattices, scores, 0)).labels,
]

test('the cut that the model says is taken, however unlikely', () => {
  expect(labelsFor(['aa', 'a'], scoresOfPath([4, 3, 0, 3, 3, 2, 0], 5))).toEqual([4, 3, 3, 2])
})

test('it is that of the best of all paths that spell the words', () => {
  const paths = sequencesOf([0, 1, 2, 3, 4], 5)
    .map((path) => ({ path, labels: spikesOf(path, 0).map(({ label }) => label) }))
    .filter(({ labels }) => labels.map((label) => tokens.classNames[label]).join('') === '▁aa▁a')
  expect(wordsOfLabels(paths[0].labels, tokens)).toEqual(['aa', 'a'])
  for (let seed = 1; seed <= 30; seed++) {
    const scores = randomScores(5, 5, seed)
    const scoreOf = ({ path }) => path.reduce((sum, label, frame) => sum + scores.data[5 * frame + label], 0)
    expect(labelsFor(['aa', 'a'], scores)).toEqual(
      paths.toSorted((a, b) => scoreOf(b) - scoreOf(a))[0].labels,
    )
  }
})
