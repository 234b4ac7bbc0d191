import fs from 'node:fs'
import { afterEach, expect, test, vi } from 'vitest'
import { readArpa } from '../formats/arpa.ts'
import { testFolders } from '../formats/testing/files.ts'
import { loadLanguageModel, unigramModel } from './language-model.ts'

const { at, put } = testFolders()()
afterEach(() => vi.unstubAllEnvs())

const arpaOf = (...orders) =>
  [
    '\\data\\',
    ...orders.map((lines, index) => `ngram ${index + 1}=${lines.length}`),
    ...orders.flatMap((lines, index) => [`\\${index + 1}-grams:`, ...lines]),
    '\\end\\\n',
  ].join('\n')

test('a unigram model adds one to each count', () => {
  const { words, trie } = unigramModel(['a', 'b'], [['a', 'a', 'unknown']])
  expect(words).toEqual(['a', 'b', '</s>'])
  expect([...trie.logProb.subarray(1)]).toEqual([3, 1, 2].map((count) => Math.fround(Math.log(count / 6))))
})

test('two Unicode spellings of a word are one word', () => {
  const [composed, apart] = ['caf\u00e9', 'cafe\u0301']
  const text = arpaOf(
    [`-1 ${composed} -0.5`, '-2 a', `-1 ${apart}`],
    [`-3 a ${apart}`, `-2 a ${composed}`, '-1 a a'],
  )
  const { words, trie } = loadLanguageModel(put('two.arpa', text))
  expect(words).toEqual([composed, 'a'])
  expect([...trie.word.subarray(1)]).toEqual([0, 1, 0, 1])
  expect(Array.from(trie.logProb.subarray(1), Math.exp)).toEqual(
    [0.2, 0.01, 0.01, 0.1].map((each) => expect.closeTo(each, 6)),
  )
  expect(() => readArpa(put('twice.arpa', arpaOf(['-1 a', '-1 a'])))).toThrow(/duplicate/)
})

test('a file that is cut short is refused, even when only its words are wanted', () => {
  const text = arpaOf(['-1 a', '-1 b'], ['-1 a b', '-1 b a', '-1 a a'])
  expect(() => readArpa(put('cut.arpa', text.slice(0, text.indexOf('b a'))), 1)).toThrow(
    /ends after 4 of its 5 n-grams/,
  )
  expect(readArpa(put('open.arpa', text.replace('\\end\\', ''))).orders[1].logProbs).toHaveLength(3)
})

test('a large model comes from the cache until its file changes', () => {
  vi.stubEnv('LATTICEWORK_CACHE', at('cache'))
  const padded = (word) => `${'#'.repeat(1 << 20)}\n${arpaOf([`-1 ${word}`], [`-2 ${word} ${word}`])}`
  const file = put('large.arpa', padded('a'))
  const parsed = loadLanguageModel(file)
  const opened = vi.spyOn(fs, 'openSync')
  expect(loadLanguageModel(file)).toEqual(parsed)
  expect(opened.mock.calls.map(([name]) => name)).not.toContain(file)
  opened.mockRestore()
  expect(loadLanguageModel(put('large.arpa', padded('bb'))).words).toEqual(['bb'])
})
