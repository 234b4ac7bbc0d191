import { expect, test } from 'vitest'
import { confusionsOf, speakersOf, stretchOf } from './groups.ts'

const utteranceOf = (key, speaker, alignment, more = {}) => ({
  ...{ key, speaker, alignment, seconds: 9, ...more },
  errors: alignment.filter(({ length }) => length > 1).length,
  words: alignment.filter(([said]) => said).length,
})
const utterances = [
  utteranceOf('a1', 'ann', [['the', 'a'], ['cat'], ['sat'], ['down']]),
  utteranceOf('b1', 'all', [
    ['the', 'a'],
    ['', 'a'],
    ['the', 'a'],
  ]),
  utteranceOf(
    'a2',
    'ann',
    [
      ['the', ''],
      ['the', ''],
    ],
    { failure: 'unreadable' },
  ),
]
const keysOf = ({ utterances }) => utterances.map(({ key }) => key).join()

test('speakers come worst first, after everyone together', () => {
  expect(
    speakersOf(utterances).map((group) => [group.speaker, group.errors, group.words, keysOf(group)]),
  ).toEqual([
    [undefined, 6, 8, 'b1,a2,a1'],
    ['all', 3, 2, 'b1'],
    ['ann', 3, 6, 'a2,a1'],
  ])
})

test('confusions count every occurrence, but none in a recording that was not heard', () => {
  expect(confusionsOf(utterances).map((group) => [group.pair, group.errors, keysOf(group)])).toEqual([
    [['the', 'a'], 3, 'b1,a1'],
    [['', 'a'], 1, 'b1'],
  ])
})

test('a word is played with its neighbours, and a deleted one between them', () => {
  const times = [1, 2, 3, 4].map((start) => [start, start + 0.5])
  const utterance = utteranceOf('u', 's', [['a'], ['b'], ['c', ''], ['d', 'x'], ['e']], { times })
  expect([0, 2, 3, 4].map((index) => Object.values(stretchOf(utterance, index)))).toEqual([
    [0, 2.5],
    [2, 3.5],
    [2, 4.5],
    [3, 9],
  ])
})
