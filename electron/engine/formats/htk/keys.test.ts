import { expect, it } from 'vitest'
import { readCtm, writeCtm } from '../ctm.ts'
import { safeFileName } from '../io/paths.ts'
import { keyMatcher } from '../keys.ts'
import { openWordLattices } from '../lattice-files.ts'
import { testFolders } from '../testing/files.ts'
import { slfText } from '../testing/samples.ts'
import { readMlf, writeMlf } from './mlf.ts'
import { readSlf, writeSlf } from './slf.ts'

const { at, put } = testFolders()()
const long = '語'.repeat(70)

it('awkward keys come back from CTM and MLF', () => {
  const keys = [
    ';;c',
    'a\\101',
    'a\\',
    'b\\\\é',
    'my u',
    'my%20u',
    '%3B;',
    '%2520',
    '50%',
    '"q"',
    'a.b',
    long,
  ]
  writeCtm(
    at('x.ctm'),
    keys.map((key) => ({ key, words: [{ start: 0, end: 1, text: key }] })),
  )
  expect(readCtm(at('x.ctm')).map(({ key, words }) => [key, words[0].text])).toEqual(
    keys.map((key) => [key, key]),
  )
  writeMlf(
    at('x.mlf'),
    keys.map((key) => ({ key, timed: false, segments: [{ start: 0, end: 0, name: key }] })),
  )
  expect(readMlf(at('x.mlf')).map(({ key, segments }) => [key, segments[0].name])).toEqual(
    keys.map((key) => [key, key]),
  )
})

it('Windows folders that look like octal codes stay folders', () => {
  expect(readMlf(put('w.mlf', '#!MLF!#\n"d\\2001\\1345.lab"\nx\n.'))[0].key).toBe('d/2001/1345')
})

it('keys that are too long for a file name find their own lattices, named inside or not', () => {
  const keys = [`${long}a`, `${long}b`, `x/${long}`]
  const lattice = readSlf(put('x.slf', slfText))
  keys.forEach((key, index) =>
    writeSlf(at(`lattices/${safeFileName(key)}.lat`), lattice, index === 0 ? key : undefined),
  )
  const entries = openWordLattices(at('lattices'))
  const find = keyMatcher(entries.map(({ key }) => key))
  expect(keys.map((key) => entries[find(key)].file)).toEqual(
    keys.map((key) => at(`lattices/${safeFileName(key)}.lat`)),
  )
  expect(entries[find(keys[0])].key).toBe(keys[0])
  expect(find(`${long}c`)).toBeUndefined()
})

it('of a CTM’s alternatives, the first is read', () => {
  const lines = [
    '* * <ALT_BEGIN>',
    '0 1 um',
    '* * <ALT>',
    '* * @',
    '* * <ALT_END>',
    '* * <ALT_BEGIN>',
    '* * @',
    '* * <ALT>',
    '1 1 er',
    '* * <ALT_END>',
    '2 1 yes',
  ]
  const [{ words }] = readCtm(put('alt.ctm', lines.map((line) => `u A ${line}\n`).join('')))
  expect(words.map(({ text }) => text)).toEqual(['um', 'yes'])
})
