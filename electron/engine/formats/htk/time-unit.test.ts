import { expect, it } from 'vitest'
import { ctmOfAlignment, readAlignments } from '../alignments.ts'
import { testFolders } from '../testing/files.ts'
import { readMlf } from './mlf.ts'

const { put } = testFolders()()

it.each([
  ['a.lab', '0 1500000 x[2]\n1500000 4000000 y=1[3]', undefined],
  ['a.lab', '0.00 0.15 x\n0.15 0.40 y', /seconds/],
  ['a.txt', '0.000\t0.150\tx x\n0.150\t0.400\ty', /seconds/],
  ['a.lab', 'separator ;\n#\n0.15 125 x\n0.40 125 y', /seconds/],
  ['a.lab', '0 15 x\n15 40 y', /frames of 10 ms/],
  ['A.PHN', '0 2400 x\n2400 6400 y', /samples at 16000 Hz/],
  ['a.mlf', '#!MLF!#\n"a.lab"\n0 0.15 x\n0.15 0.4 y\n.', /seconds/],
])('%s holding %j ends at 0.15 and 0.4 s, and says what it assumed', (name, text, assumed) => {
  const notes = []
  const [alignment] = readAlignments(put(name, text), { note: (note) => notes.push(note) })
  expect(ctmOfAlignment(alignment)[0].words.map(({ end }) => end)).toEqual([0.15, 0.4])
  expect(notes).toEqual(assumed ? [expect.stringMatching(assumed)] : [])
})

it('decides once for a file, unless it is told', () => {
  const ends = (text, options) =>
    readMlf(put('x.mlf', `#!MLF!#\n${text}`), options).map(({ segments }) => segments.at(-1)?.end)
  expect(ends('"short.lab"\n0 9 x\n.\n"long.lab"\n0 20000 x\n.')).toEqual([9, 20000])
  expect(ends('"tiny.lab"\n0 5000 x\n5000 95000 x\n.\n"u.lab"\n0 900000 x\n.')).toEqual([1, 9])
  expect(ends('"u.lab"\n0 90 x\n.', { timeUnit: 'ms' })).toEqual([9])
  expect(ends('"u.lab"\n0 720 x\n.', { timeUnit: 'samples', sampleRate: 8000 })).toEqual([9])
})
