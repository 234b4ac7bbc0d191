import fs from 'node:fs'
import path from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { cacheFolder } from '../formats/io/cache.ts'
import { hmmSpeller } from '../hmm/speller.ts'
import { monophones } from '../hmm/topologies.ts'
import { readLexicon } from '../text/lexicon.ts'
import { vocabularyOf } from './word-network.ts'

const scratch = scratchFolders()
afterEach(() => vi.unstubAllEnvs())

test('a large vocabulary is cached, until its lexicon, its HMMs or its words change', () => {
  vi.stubEnv('LATTICEWORK_CACHE', scratch())
  const file = path.join(scratch(), 'lexicon')
  const words = Array.from({ length: 10_001 }, (_, number) => `w${number}`)
  const phonesOf = (number) => [...number.toString(2)].map((bit) => 'ab'[bit]).join(' ')
  fs.writeFileSync(file, words.map((word, number) => `${word} ${phonesOf(number)}\n`).join(''))
  const entriesAfter = (topology, vocabulary = words) => {
    const speller = hmmSpeller(monophones(['sil', 'a', 'b'], topology), readLexicon(file))
    const fresh = vocabularyOf({ ...speller, identity: undefined }, vocabulary)
    expect(JSON.stringify(vocabularyOf(speller, vocabulary)) === JSON.stringify(fresh)).toBe(true)
    return fs.readdirSync(cacheFolder('vocabularies-1')).length
  }
  expect([entriesAfter('chain'), entriesAfter('chain'), entriesAfter('three-state')]).toEqual([1, 1, 2])
  expect(entriesAfter('chain', words.slice(1))).toBe(3)
  fs.appendFileSync(file, 'w7 a a\n')
  expect(entriesAfter('chain')).toBe(4)
})
