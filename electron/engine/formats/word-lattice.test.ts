import fs from 'node:fs'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { writeLatticeArchive } from './cntk/lattice-writer.ts'
import { readSlf, writeSlf } from './htk/slf.ts'
import { openWordLattices } from './lattice-files.ts'
import { testFolders } from './testing/files.ts'
import { readRecord, slfText, versionOneLattice } from './testing/samples.ts'

const newFolder = testFolders()
const { at, put } = newFolder()
const read = (text) => readSlf(put('x.lat', text))

/** "startFrame-endFrame lm acoustic unit:frames..." for each arc. */
function arcsOf({
  nodeFrames,
  arcFrom,
  arcTo,
  arcLm,
  arcAcoustic,
  arcUnitStart,
  units,
  unitFrames,
  unitNames,
}) {
  return Array.from(arcFrom, (from, arc) => {
    const own = Array.from(units.keys()).slice(arcUnitStart[arc], arcUnitStart[arc + 1])
    const parts = own.map((index) => `${unitNames[units[index]]}:${unitFrames[index]}`)
    return [`${nodeFrames[from]}-${nodeFrames[arcTo[arc]]}`, arcLm[arc], arcAcoustic[arc], ...parts].join(' ')
  })
}
const wordsOf = ({ arcWord, wordNames }) => Array.from(arcWord, (word) => wordNames[word])

describe('SLF', () => {
  it('gives arcs their units, scores and the words of their end nodes', () => {
    const lattice = read(slfText)
    expect(arcsOf(lattice)).toEqual([
      '0-4 -1 -10 a:4 sp:0',
      '0-4 -2 -12 b:3 sp:1',
      '4-6 0 -5 sil:2',
      '4-6 0 -5 sil:2',
    ])
    expect(wordsOf(lattice)).toEqual(['café', 'B', '</s>', '</s>'])
    expect(lattice).toMatchObject({ lmScale: 12, wordPenalty: -1 })
  })

  it('is read as other tools write it: any order, long names, words on arcs, phone scores, comments', () => {
    const lattice = read(
      'UTTERANCE=my file.wav\nNODES=3 LINKS=3\n# nodes\nI=2 time=0.02\nI=0 t=0.05\nI=1 t=0\n' +
        'J=0 START=2 END=0 WORD="NEW YORK" v=1 d=:a:,0.03,-3.2: l=-1\nJ=1 E=2 S=1 W=\'EM r=0 a=-2 # best\nJ=2 S=1 E=0 W=!NULL d=:\n',
    )
    expect(arcsOf(lattice)).toEqual(['0-2 0 -2', '2-5 -1 0 a::3', '0-5 0 0'])
    expect(wordsOf(lattice)).toEqual(["'EM", 'NEW YORK', undefined])
    writeSlf(at('copy.lat'), lattice, 'a key')
    const copy = readSlf(at('copy.lat'))
    expect([arcsOf(copy), wordsOf(copy)]).toEqual([arcsOf(lattice), wordsOf(lattice)])
  })

  it.each([
    ['10', 2, 2 * Math.LN10],
    ['0', 0.5, -Math.LN2],
  ])('turns base=%s into natural logs', (base, score, log) => {
    expect(read(`base=${base}\nN=2 L=1\nI=0\nI=1\nJ=0 S=0 E=1 l=${score}`).arcLm[0]).toBeCloseTo(log, 6)
  })

  it('leaves an empty lattice, or one with no complete path, to its user', () => {
    expect(arcsOf(read('N=0 L=0'))).toEqual([])
    expect([...read('N=3 L=1\nI=0 t=0\nI=1 t=1\nI=2 t=2\nJ=0 S=0 E=1').nodeFrames]).toEqual([0, 100, 200])
  })

  it.each([
    ['a cycle', 'J=3 S=2 E=3', 'J=3 S=3 E=1', /cycle/],
    ['a self-loop', 'J=3 S=2 E=3', 'J=3 S=2 E=2', /cycle/],
    ['a missing node', 'J=3 S=2 E=3', 'J=3 S=2 E=9', /x.lat:11: an arc names node 9/],
    ['a repeated node', 'I=2', 'I=1', /x.lat:6: /],
    [
      'units that do not fill their arc',
      'b,0.03',
      'b,0.05',
      /x.lat:9: .* spans 4 frames, but its units add up to 6/,
    ],
    ['a header that promises more', 'L=4', 'L=30000000', /promises 4 nodes and 30000000 arcs/],
    ['a size past the limit', 'L=4', 'L=4000000000', /x.lat:3: .* limit/],
    ['a score that is no number', 'l=-2.000', 'l=nan', /x.lat:9: /],
  ])('refuses %s', (_, clean, damaged, message) =>
    expect(() => read(slfText.replace(clean, damaged))).toThrow(message),
  )
})

describe('CNTK archives', () => {
  it('are read in version 1', () => {
    expect(arcsOf(readRecord(put('one', versionOneLattice)))).toEqual(['0-3 -2 -5 a:3'])
  })

  it('keep every arc of random lattices exactly, however alike the arcs are', () => {
    const arc = fc.record({
      from: fc.nat(2),
      units: fc.constantFrom(
        '',
        ':a,0.02:',
        ':a,0.02:sp,0:',
        ':a,0.01:sp,0.01:',
        ':sp,0.02:',
        ':sp,0:b,0.02:',
      ),
      lm: fc.constantFrom(0, -1, -1.0005),
      acoustic: fc.constantFrom(0, 0, -3),
    })
    const roundTrip = (extra) => {
      const arcs = [0, 1, 2].map((from) => ({ from, units: ':b,0.02:', lm: 0, acoustic: 0 })).concat(extra)
      const lines = arcs.map(
        (a, j) => `J=${j} S=${a.from} E=${a.from + 1} a=${a.acoustic} l=${a.lm} d=${a.units}`,
      )
      const lattice = read(
        [`N=4 L=${arcs.length}`, ...[0, 1, 2, 3].map((n) => `I=${n} t=${n * 0.02}`), ...lines].join('\n'),
      )
      writeLatticeArchive(at('den.lats'), [
        ['a=b', lattice],
        ['c=d', lattice],
      ])
      const entries = openWordLattices(at('den.lats'))
      expect(entries.map(({ key }) => key)).toEqual(['a=b', 'c=d'])
      expect(arcsOf(entries[1].load()).sort()).toEqual(arcsOf(lattice).sort())
    }
    fc.assert(fc.property(fc.array(arc, { maxLength: 12 }), roundTrip), { seed: 1, numRuns: 40 })
  })

  it('refuse what does not fit their fields, and leave no file', () => {
    const { folder, at } = newFolder()
    const write = (seconds) => () =>
      writeLatticeArchive(at('den.lats'), [
        ['u', read(`N=2 L=1\nI=0\nI=1 t=${seconds}\nJ=0 S=0 E=1 d=:a,${seconds}:`)],
      ])
    expect(write(20.48)).toThrow(/2048 frames in one unit/)
    expect(write(655.36)).toThrow(/65536 frames/)
    expect(fs.readdirSync(folder)).toEqual([])
  })

  it('are opened together by a wildcard, or through a prefix', () => {
    const { folder, at, put } = newFolder()
    for (const key of ['u', 'v']) writeLatticeArchive(at(`${key}.lats`), [[key, read(slfText)]])
    expect(openWordLattices(at('*.lats.toc')).map(({ key }) => key)).toEqual(['u', 'v'])
    expect(openWordLattices(put('far/x.toc', 'w=v.lats[0]'), folder)[0].load().arcFrom).toHaveLength(4)
    expect(() => openWordLattices(put('x.toc', 'w=v.lats[2]'))[0].load()).toThrow(/v.lats, byte 2: .*"LAT "/)
    expect(() => openWordLattices(put('x.toc', 'w=v.lats[0]\nw=[0]'))).toThrow(/x.toc:2: duplicate key/)
  })
})

it('lists a folder of lattices by key', () => {
  const { folder, put } = newFolder()
  for (const name of ['a.b.lat', 'a.b.lat.gz', 'c.LAT.GZ', 'd%2Fe.slf', 'notes.txt']) put(name, slfText)
  expect(openWordLattices(folder).map(({ key }) => key)).toEqual(['a.b', 'c', 'd/e'])
})
