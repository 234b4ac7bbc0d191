import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { lexiconOf, readLexicon, unlistedWords } from './lexicon.ts'
import { packLexicon, unpackLexicon } from './packed-lexicon.ts'
import { writeFiles } from '../formats/speech/testing/recordings.ts'

const scratch = scratchFolders()
const read = (text) => readLexicon(path.join(writeFiles(scratch(), { lexicon: text }), 'lexicon'))

test.each([
  ['Kaldi’s form', 'A ah\nA ey\nA ah\nTO t uw'],
  ['CMU’s form', ';;; a comment\r\nA  ah\r\nA(2)  ey # stressed\r\n\r\nTO\tt uw\r\n'],
  ['no-break spaces', 'A\u00a0ah\nA ey\n\u00a0\nTO t\u00a0uw'],
  ['probabilities', 'A 1 ah\nA 0.5 ey\nTO 1.0 t uw'],
  ['numbers in any spelling', 'A 5e-1 ey\nA 1. ah\nA 0,25 ey\nTO 1 t uw'],
  ['logs of probabilities', 'A -0.7 ey\nA 0 ah\nTO 0 t uw'],
  ['counts', 'A 3 ey\nA 12 ah\nTO 7 t uw'],
  ['weighted and plain lines', 'A\t1\t0.0\t1\t0\tah\nA\t1\t0\t0\t0\tey\nTO\tt uw'],
  ['one weighted line among plain ones', 'A ah\nA ey\nTO 1 t uw'],
  ['HTK’s closing pauses', 'A ah sp\nA ah sil\nA ey sp\nTO t uw sp'],
  ['stress marks of their own', '# from a tool\nA ah\nA ˈ ey\nTO t ˌ uw'],
  ['the Montreal aligner’s four numbers', 'A\t1.0\t0.1\t1.2\t0.9\tah\nA\tey\nTO\tt uw'],
  ['a title row', 'Word\tProbability\tPronunciation\nA\t1\tah\nA\t0.5\tey\nTO\t1\tt uw'],
  ['full-width digits', 'A ０．５ ey\nA １ ah\nTO １．０ t uw'],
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
  expect(lexicon.spellingOf('Us')).toBeUndefined()
  expect(lexicon.pronounce('Us').variants.map(({ phones }) => phones.length)).toEqual([4, 2])
  expect(['__proto__', 'constructor'].map(lexicon.spellingOf)).toEqual(['__proto__', undefined])
  expect(read('it’s ih t s').spellingOf("IT'S")).toBe('it’s')
})

test('tabs let an entry hold several words', () => {
  const { entries, phones } = read('new\tn uw\nnew york\tn uw y ao k\nyork\t0.5\ty ao k')
  expect([...entries.keys()]).toEqual(['new', 'new_york', 'york'])
  expect(phones).toEqual(['ao', 'k', 'n', 'uw', 'y'])
})

test('phones may all be numbers', () => {
  expect([...read('a 1 7\nb 4 1 2 9 7\nc 12 2 4').entries.values()].flat(2).join(' ')).toBe(
    '1 7 4 1 2 9 7 12 2 4',
  )
})

test('probabilities are weighed against the likeliest', () => {
  expect(read('a 0.2 ey\na 0.8 ah').pronounce('a').variants).toEqual([
    { phones: ['ah'], logProb: 0 },
    { phones: ['ey'], logProb: expect.closeTo(Math.log(0.25), 12) },
  ])
})

/** A language in which "c" is soft before "i", "sh" is one sound, "x" is two, and a last "e" is silent. */
const said = (word) =>
  [
    ...word
      .replace(/e$/, '')
      .replace(/c(?=i)/g, 's')
      .replaceAll('sh', 'S')
      .replaceAll('x', 'ks'),
  ].map((letter) => (letter === 'c' ? 'k' : letter))
const syllables = ['c', 'sh', 't', 'x', 's', 'k'].flatMap((onset) =>
  ['a', 'i', 'e'].map((vowel) => onset + vowel),
)
const words = syllables.flatMap((first) => syllables.map((second) => first + second))
const learnt = (extra = []) => lexiconOf([...words.map((word) => [word, said(word)]), ...extra])

test('unlisted words are guessed by the lexicon’s own rules, also after packing', () => {
  const unseen = ['cishaxe', 'xacacite', 'sheticake']
  for (const lexicon of [learnt(), unpackLexicon(packLexicon(learnt()), 'model')])
    expect(unseen.map((word) => lexicon.pronounce(word).variants[0].phones)).toEqual(unseen.map(said))
  expect(() => unpackLexicon(packLexicon(learnt()).subarray(0, 99), 'model')).toThrow(/model: .*damaged/)
})

test('what cannot be spelt is spoken noise, and all are listed with their counts', () => {
  const transcripts = [
    ['TACI', '42', 'Cíta-ta', '[cat]'],
    ['да', '42'],
  ]
  expect(unlistedWords(learnt([['<unk>', ['nz']]]), transcripts)).toEqual([
    { word: '42', count: 2, source: 'noise', phones: ['nz'] },
    { word: 'Cíta-ta', count: 1, source: 'guessed', phones: said('citata') },
    { word: '[cat]', count: 1, source: 'noise', phones: ['nz'] },
    { word: 'да', count: 1, source: 'noise', phones: ['nz'] },
  ])
  expect(lexiconOf([['1', ['w']]]).pronounce('one').variants[0].phones).toEqual(['spn'])
})

test('a word without phones is refused with its line', () => {
  expect(() => read('A ah\nB\n')).toThrow(/lexicon:2: expected a word and its phones/)
  expect(() => read('a,ah\tb\nto,t uw')).toThrow(/lexicon:1: .*CSV/)
  expect(() => read('a\t1\tah\nb\t1\tb\nto\tNaN\tt uw')).toThrow(/lexicon:3: expected a probability/)
  expect(() => read('\n')).toThrow(/empty/)
})
