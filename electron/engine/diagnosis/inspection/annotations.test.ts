import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { readAlignments } from '../../formats/alignments.ts'
import { exportAlignment, inspectAlignment } from './annotations.ts'

const scratch = scratchFolders()
const hasPraat = spawnSync('praat', ['--version']).status === 0
const segments = (...rows) => rows.map(([label, start, end]) => ({ label, start, end }))
const inspection = {
  key: 'u',
  seconds: 0.995,
  tiers: [
    { source: 'reference', level: 'words', segments: segments(['"né",', 0.1, 0.5], ['=1+1', 0.5, 1]) },
    {
      source: 'reference',
      level: 'phones',
      segments: segments(['n', 0.1, 0.3], ['e', 0.3, 0.5], ['w', 0.5, 1]),
    },
    { source: 'recognised', level: 'phones', segments: segments(['m', 0.1, 0.5]) },
  ],
}

function exported(format, moves) {
  const file = path.join(scratch(), `u.${format}`)
  exportAlignment(file, format, inspection, moves)
  return file
}

test.each(['textgrid', 'ctm', 'mlf'])(
  'a %s comes back with the words as typed, moved boundaries, and an end inside the audio',
  (format) => {
    const [alignment] = readAlignments(exported(format, [{ from: 0.5, to: 0.6 }]))
    const words = inspectAlignment(alignment).inspection.tiers.find(({ level }) => level === 'words')
    expect(words.segments).toEqual(segments(['"né",', 0.1, 0.6], ['=1+1', 0.6, 0.995]))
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

test('an utterance with nothing aligned is refused', () => {
  expect(() => exportAlignment(path.join(scratch(), 'u'), 'ctm', { ...inspection, tiers: [] })).toThrow(
    /no alignment/,
  )
})
