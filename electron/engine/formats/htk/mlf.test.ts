import { describe, expect, it } from 'vitest'
import { labelListOf } from '../label-list.ts'
import { testFolders } from '../testing/files.ts'
import { mlfText } from '../testing/samples.ts'
import { readTranscripts } from '../transcripts.ts'
import { frameClasses, readMlf, writeMlf } from './mlf.ts'

const { at, put } = testFolders()()
const labels = labelListOf(['a', 'b', 'sp'])
const read = (body, options) => readMlf(put('x.mlf', `#!MLF!#\n${body}`), options)
const entryOf = (lines, options) => read(`"u.lab"\n${lines}\n.\n`, options)[0]
const classesOf = (lines, options) => [...frameClasses(entryOf(lines, options), labels)]

describe('an MLF', () => {
  it('gives keys, segments, and the marks of units and words', () => {
    const [first, second] = readMlf(put('x.mlf', mlfText))
    expect([first.key, second.key]).toEqual(['café', 'dir.x/u.2'])
    expect(first.segments).toEqual([
      { start: 0, end: 2, name: 'a_s2', score: -1.5, unit: 'a', word: 'ÉTÉ', line: 3 },
      { start: 2, end: 3, name: 'a_s3', score: -1.5, line: 4 },
      { start: 3, end: 5, name: 'sil_s2', score: 0, unit: 'sil', word: '</s>', line: 5 },
    ])
    expect(readTranscripts(at('x.mlf'))[0].words).toEqual(['ÉTÉ', '</s>'])
  })

  it('decides the unit of time once an entry, and drops empty segments', () => {
    expect(classesOf('0 300000 a\n300000 300000 sp\n300000 399999 b')).toEqual([0, 0, 0, 1])
    expect(classesOf('0 3 a\n3 4 b')).toEqual([0, 0, 0, 1])
    expect(classesOf('0 50000 a\n50000 100000 b', { period: 50000 })).toEqual([0, 1])
  })

  it('moves the marks of an empty segment to the next', () => {
    expect(entryOf('0 0 a 0 p 0 W\n0 100000 b').segments).toMatchObject([{ name: 'b', unit: 'p', word: 'W' }])
  })

  it('takes class ids from the fourth field when there is no list', () => {
    expect([...frameClasses(entryOf('0 2 x 70000\n2 3 y 1'))]).toEqual([70000, 70000, 1])
    expect(() => frameClasses(entryOf('0 2 x -1.5'))).toThrow(/x.mlf:3: with no label list/)
  })

  it('reads bare transcripts with HTK’s quotes and escapes, and only the first alternative', () => {
    const { timed, segments } = entryOf(`1\n'EM\nO'CLOCK\n"NEW YORK"\n\\'TIS\ncaf\\303\\251\n///\nOTHER`)
    expect([timed, ...segments.map(({ name }) => name)]).toEqual([
      false,
      '1',
      "'EM",
      "O'CLOCK",
      'NEW YORK',
      "'TIS",
      'café',
    ])
  })

  it('reads joined files, Windows names, and label files in a folder', () => {
    put('labs/v.lab', '0 100000 b\n')
    put('labs/deep/w.LAB', '0 100000 a\n')
    const keysOf = (body) => read(body).map(({ key }) => key)
    expect(keysOf('"d\\101\\u.lab"\n.\n#!MLF!#\n"*.lab" -> labs\n')).toEqual(['d/101/u', 'v'])
    expect(keysOf('"*" => "labs"\n')).toEqual(['deep/w', 'v'])
  })

  it('keeps users’ text through writing', () => {
    const texts = [
      '<b>',
      '{a|b}',
      '"q"',
      "'",
      'a b',
      '=1+1',
      '../x.y',
      '__proto__',
      '.',
      '///',
      '#!MLF!#',
      'a\nb',
      '"x.lab"',
      'x.lab y.lab',
    ]
    const entries = texts.map((text) => ({
      key: text,
      timed: false,
      segments: [{ start: 0, end: 0, name: text }],
    }))
    writeMlf(at('out.mlf'), entries)
    expect(readMlf(at('out.mlf'))).toMatchObject(entries)
  })

  it.each([
    ['a gap', () => classesOf('0 2 a\n3 4 b'), /x.mlf:4: "u" has a gap/],
    ['an overlap', () => classesOf('0 2 a\n1 4 b'), /x.mlf:4: "u" has an overlap/],
    ['a reversed segment', () => classesOf('5 2 a'), /x.mlf:3: .* from 5 to 2/],
    ['a label outside the list', () => classesOf('0 2 c'), /x.mlf:3: the label "c" .* not in the label list/],
    ['a transcript as frame labels', () => classesOf('a'), /has no times/],
    ['an absurd length', () => classesOf('0 900000000000000 a'), /longer than the limit/],
    [
      'a duplicate key',
      () => read('"u.lab"\n.\n"*/u.rec"\n.'),
      /x.mlf:4: duplicate key "u" \(first on line 2\)/,
    ],
    ['a truncated entry', () => read('"u.lab"\n0 2 a'), /x.mlf:2: .* not closed/],
    ['a missing dot', () => read('"u.lab"\n0 2 a\n"v.lab"\n0 2 a\n.'), /x.mlf:4: .* not closed/],
    ['no header', () => readMlf(put('x.mlf', '"u.lab"\n.\n')), /x.mlf:1: expected the header/],
  ])('refuses %s', (_, action, message) => expect(action).toThrow(message))
})
