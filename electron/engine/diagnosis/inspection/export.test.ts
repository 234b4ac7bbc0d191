import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { readAlignments } from '../../formats/alignments.ts'
import { writeAlignment } from '../annotation/documents.ts'
import { alignmentOf } from './export.ts'

const scratch = scratchFolders()
const hasPraat = spawnSync('praat', ['--version']).status === 0
const segments = (...rows) => rows.map(([label, start, end]) => ({ label, start, end }))
const inspection = {
  seconds: 0.995,
  tracks: [
    {
      kind: 'tier',
      source: 'reference',
      level: 'words',
      segments: segments(['"né",', 0.1, 0.5], ['=1+1', 0.5, 1]),
    },
    {
      kind: 'tier',
      source: 'reference',
      level: 'phones',
      segments: segments(['n', 0.1, 0.3], ['e', 0.3, 0.5], ['w', 0.5, 1]),
    },
    { kind: 'tier', source: 'recognised', level: 'phones', segments: segments(['m', 0.1, 0.5]) },
  ],
}

function exported(format) {
  const file = path.join(scratch(), `u.${format}`)
  writeAlignment(file, format, alignmentOf('u', inspection))
  return file
}

test.each(['textgrid', 'ctm', 'mlf'])(
  'a %s comes back with the words as typed, and an end inside the audio',
  (format) => {
    const [alignment] = readAlignments(exported(format))
    const words = alignment.tiers.find(({ name }) => name === 'words').intervals.filter(({ text }) => text)
    expect(words).toMatchObject([
      { text: '"né",', start: 0.1, end: 0.5 },
      { text: '=1+1', start: 0.5, end: 0.995 },
    ])
  },
)

test.skipIf(!hasPraat)('Praat opens an exported TextGrid', () => {
  const script = path.join(scratch(), 'read.praat')
  fs.writeFileSync(
    script,
    `Read from file: "${exported('textgrid')}"\ntiers = Get number of tiers\nword$ = Get label of interval: 1, 2\nwriteInfoLine: tiers, " ", word$\n`,
  )
  const { stdout } = spawnSync('praat', ['--no-pref-files', '--run', script], {
    encoding: 'utf8',
    env: { ...process.env, HOME: scratch() },
  })
  expect(stdout.trim()).toBe('3 "né",')
})

test.each([
  ['words', inspection.tracks, ['reference words', 'reference phones', 'recognised phones', 'words']],
  ['states', inspection.tracks, ['words', 'phones', 'recognised phones', 'aligned states']],
  ['states', [], ['states']],
])('with aligned %s, the plain names go to the tiers that have the words', (level, others, names) => {
  const tracks = [...others, { kind: 'tier', source: 'aligned', level, segments: segments(['a', 0, 1]) }]
  expect(alignmentOf('u', { ...inspection, tracks }).tiers.map(({ name }) => name)).toEqual(names)
})

test('an utterance with nothing aligned is refused', () => {
  expect(() => alignmentOf('u', { ...inspection, tracks: [] })).toThrow(/no alignment/)
})
