import { describe, expect, test } from 'vitest'
import { correctionOf, movedFrameLabels } from './corrections.ts'

describe('movedFrameLabels', () => {
  const labels = [0, 0, 1, 1, 5, 5, 6, 6]

  test('stretches one phone and squeezes its neighbour', () => {
    const moved = movedFrameLabels(labels, [0, 4], [{ from: 0.04, to: 0.06 }], 0.01)
    expect([...moved.labels]).toEqual([0, 0, 0, 1, 1, 1, 5, 6])
    expect(moved.phoneStarts).toEqual([0, 6])
  })

  test('changes nothing without a move at a boundary', () => {
    expect([...movedFrameLabels(labels, [0, 4], [{ from: 0.03, to: 0.01 }], 0.01).labels]).toEqual(labels)
  })

  test('refuses a move that swallows a phone', () => {
    expect(movedFrameLabels(labels, [0, 4], [{ from: 0.04, to: 0.08 }], 0.01)).toBeUndefined()
  })
})

test('a copy at another speed takes its original’s words and exclusion, but not its times', () => {
  const original = { key: 'u', excluded: true, words: ['a'], boundaries: [{ from: 1, to: 2 }] }
  const corrections = new Map([['u', original]])
  expect(correctionOf(corrections, 'u')).toEqual(original)
  expect(correctionOf(corrections, 'sp0.9-u')).toEqual({ key: 'u', excluded: true, words: ['a'] })
  expect(correctionOf(corrections, 'spa-u')).toBeUndefined()
})
