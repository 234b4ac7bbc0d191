import { spawnSync } from 'node:child_process'
import { describe, expect, it } from 'vitest'
import { formatCtm } from './ctm.ts'
import { testFolders } from './testing/files.ts'
import { readTextGrid, writeTextGrid } from './textgrid.ts'

const { at, put } = testFolders()()
const interval = (start, end, text) => ({ start, end, text })
const awkward = 'say "é𝄞" ! [1]\n<b> = 2'
const grid = {
  duration: 1,
  tiers: [
    { name: 'words', points: false, intervals: [interval(0, 0.5, awkward), interval(0.5, 1, '')] },
    { name: 'to"nes', points: true, intervals: [interval(0.25, 0.25, 'H*')] },
  ],
}
const overshooting = [
  interval(0.1, 0.3, 'a'),
  interval(0.3, 0.3, 'empty'),
  interval(0.1 + 0.2, 1, 'b'),
  interval(1, 1.01, 'late'),
]

describe('TextGrid', () => {
  it('reads the short form, with comments, doubled quotes, line breaks and point tiers', () => {
    const text = `File type = "ooTextFile short"\n"TextGrid"\n\n0\n1 ! 2 "seconds"\n<exists>\n2\n"IntervalTier"\n"words"\n0\n1\n2
0\n5e-1\n"say ""é𝄞"" ! [1]\n<b> = 2"\n0.5\n1\n""\n"TextTier"\n"to""nes"\n0\n1\n1\n0.25\n"H*"`
    expect(readTextGrid(put('short.TextGrid', text))).toEqual(grid)
    expect(() => readTextGrid(put('cut.TextGrid', text.slice(0, -10)))).toThrow(
      /cut.TextGrid:24: expected a time/,
    )
  })

  it('reads back the long form', () => {
    writeTextGrid(at('long.TextGrid'), grid)
    expect(readTextGrid(at('long.TextGrid'))).toEqual(grid)
  })

  it('writes no interval that is empty or ends after the audio', () => {
    writeTextGrid(at('x.TextGrid'), { duration: 0.995, tiers: [{ name: 'words', intervals: overshooting }] })
    const { intervals } = readTextGrid(at('x.TextGrid')).tiers[0]
    expect(intervals).toEqual([interval(0, 0.1, ''), interval(0.1, 0.3, 'a'), interval(0.3, 0.995, 'b')])
  })

  it('keeps a start before 0, a tier’s own domain, unlabelled boundaries and every digit', () => {
    const third = 1 / 3
    const tiers = [
      { name: 'a', points: false, intervals: [interval(-0.5, third, ''), interval(third, 1, '')] },
      { name: 'b', points: false, domain: { start: 0, end: third }, intervals: [interval(0, third, ' x ')] },
    ]
    writeTextGrid(at('whole.TextGrid'), { start: -0.5, duration: 1, tiers })
    expect(readTextGrid(at('whole.TextGrid'))).toEqual({ start: -0.5, duration: 1, tiers })
  })

  it.skipIf(spawnSync('praat', ['--version']).status !== 0)(
    'survives being opened and saved by Praat',
    () => {
      writeTextGrid(at('ours.TextGrid'), grid)
      const forms = ['text', 'short text', 'chronological text', 'binary']
      const saves = forms.map((form) => `Save as ${form} file: "praat-${form}.TextGrid"\n`).join('')
      const script = put('copy.praat', `Read from file: "ours.TextGrid"\n${saves}`)
      const { status, stderr } = spawnSync('praat', ['--no-pref-files', '--run', script], {
        encoding: 'utf8',
      })
      expect(status, stderr).toBe(0)
      for (const form of forms) expect(readTextGrid(at(`praat-${form}.TextGrid`))).toEqual(grid)
    },
  )
})

it('writes CTM with whole fields, and no word that is empty or ends after the audio', () => {
  expect(formatCtm({ key: 'my u', duration: 0.995, words: overshooting })).toBe(
    'my%20u 1 0.10 0.20 a\nmy%20u 1 0.30 0.695 b\n',
  )
})
