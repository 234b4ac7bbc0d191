import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { missingWords, readLexicon } from './lexicon.ts'
import { writeFiles } from './testing/recordings.ts'

const scratch = scratchFolders()
const read = (text) => readLexicon(path.join(writeFiles(scratch(), { lexicon: text }), 'lexicon'))

test.each([
  ['Kaldi’s form', 'A ah\nA ey\nA ah\nTO t uw'],
  ['CMU’s form', ';;; a comment\r\nA  ah\r\nA(2)  ey # stressed\r\n\r\nTO\tt uw\r\n'],
  ['no-break spaces', 'A\u00a0ah\nA ey\n\u00a0\nTO t\u00a0uw'],
  ['probabilities', 'A 1 ah\nA 0.5 ey\nTO 1.0 t uw'],
  ['the Montreal aligner’s four numbers', 'A\t0.99\t0.1\t1.2\t0.9\tah\nA\tey\nTO\tt uw'],
  ['HTK’s output symbols', 'A [a] ah\nA [] ey\nTO t uw'],
])('reads %s', (_, text) => {
  const { entries, phones } = read(text)
  expect([...entries]).toEqual([
    ['A', [['ah'], ['ey']]],
    ['TO', [['t', 'uw']]],
  ])
  expect(phones).toEqual(['ah', 'ey', 't', 'uw'])
})

test('a digit can be a phone', () => {
  expect(read('err 3 r\nto t u').pronunciationsOf('err')).toEqual([['3', 'r']])
})

test('another case is found only where it is unambiguous', () => {
  const lexicon = read('US y uw eh s\nus ah s\nCafe\u0301 k a f e\n__proto__ p')
  expect(lexicon.pronunciationsOf('CAFÉ')).toEqual([['k', 'a', 'f', 'e']])
  expect(lexicon.pronunciationsOf('us')).toEqual([['ah', 's']])
  expect(missingWords(lexicon, [['Us', '__proto__', 'constructor'], ['constructor']])).toEqual([
    { word: 'constructor', count: 2 },
    { word: 'Us', count: 1 },
  ])
})

test('a sentence’s punctuation is passed over, unless the lexicon has it', () => {
  const { spellingOf } = read("mr m\nmr. m ih\nit's ih t s\n'em ah m\nnoise n")
  const found = { 'Mr.,': 'mr.', '“Mr?!”': 'mr', 'It’s...': "it's", "'em.": "'em", '‘noise’': 'noise' }
  expect(Object.keys(found).map(spellingOf)).toEqual(Object.values(found))
  expect(['[noise]', '(noise)', 'noise-', '...'].filter(spellingOf)).toEqual([])
})

test('a word without phones is refused with its line', () => {
  expect(() => read('A ah\nB\n')).toThrow(/lexicon:2: expected a word and its phones/)
  expect(() => read('\n')).toThrow(/empty/)
})
