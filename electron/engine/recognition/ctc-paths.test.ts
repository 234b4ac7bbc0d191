import { expect, test } from 'vitest'
import { clockOf } from '../schema/frame-clock.ts'
import { decodeGreedily, wordEndAfter } from './ctc-paths.ts'
import { characters, scoresOfPath } from './testing/toy-task.ts'

test('greedy decoding joins characters at separators, and word pieces at their marks', () => {
  expect(decodeGreedily(scoresOfPath([3, 0, 0, 1, 2, 2, 3, 1, 3, 0, 2, 0], 4), characters)).toEqual([
    'ab',
    'ba',
    'a',
  ])
  expect(decodeGreedily(scoresOfPath([0, 3, 0, 0], 4), characters)).toEqual(['aa'])
  const pieces = { ...characters, classNames: ['▁the', '▁c', 'at', '<blk>'], separator: null }
  expect(decodeGreedily(scoresOfPath([0, 3, 1, 2, 2], 4), pieces)).toEqual(['the', 'cat'])
})

test('a word’s last label is held for 120 ms, but neither cut short nor into the next word', () => {
  const clock = clockOf(0.01, 4)
  expect(wordEndAfter({ start: 10, end: 11 }, 30, clock)).toBe(13)
  expect(wordEndAfter({ start: 10, end: 15 }, 30, clock)).toBe(15)
  expect(wordEndAfter({ start: 10, end: 11 }, 12, clock)).toBe(12)
})
