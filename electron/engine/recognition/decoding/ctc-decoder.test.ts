import { expect, test } from 'vitest'
import { testFolders } from '../../formats/testing/files.ts'
import { scoresOfPath } from '../testing/toy-task.ts'
import { openCtcDecoder } from './ctc-decoder.ts'

const { put } = testFolders()()
const lm = () => put('lm.arpa', '\\data\\\n\\1-grams:\n-1 TO\n-2 TOO\n-1 TOT\n-1 ZOO\n\\end\\\n')

test.each([
  ['letters', ['<blank>', '|', 't', 'o'], undefined, [2, 3, 0, 3, 1, 2, 3, 2], ['TOO', 'TOT']],
  ['word pieces', ['<blk>', '▁to', 'o', 't'], undefined, [0, 1, 2, 1, 0, 1, 3], ['TOO', 'TO', 'TOT']],
  [
    'phones, where the likelier homophone wins',
    ['T', 'UW', 'AA', '<blank>'],
    'to T UW\ntoo T UW\ntot T AA T\nzoo Z UW\n',
    [0, 2, 0, 3, 0, 1],
    ['TOT', 'TO'],
  ],
])('decodes %s', (_, tokens, lexicon, path, words) => {
  const decoder = openCtcDecoder({ tokens, lm: lm(), lexicon: lexicon && put('lexicon.txt', lexicon) })
  expect(decoder.decode([scoresOfPath(path, 4)])).toMatchObject([{ words, isWhole: true }])
  expect(decoder.unspelt).toEqual(['ZOO'])
})

test('refuses tokens without a blank, scores of another size and a beam of nothing', () => {
  expect(() => openCtcDecoder({ tokens: ['t', 'o'], lm: lm() })).toThrow(/blank/)
  const decoder = openCtcDecoder({ tokens: ['-', 't', 'o'], blank: 0, lm: lm() })
  expect(() => decoder.decode([scoresOfPath([0], 4)])).toThrow(/4 classes, but there are 3 tokens/)
  expect(() => decoder.decode([], { beam: 0 })).toThrow(/beam/)
})
