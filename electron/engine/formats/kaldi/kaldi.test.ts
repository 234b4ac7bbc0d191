import { gzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { bytes, testFolders } from '../testing/files.ts'
import * as kaldi from '../testing/kaldi-bytes.ts'
import { kaldiIntVectors } from './int-vectors.ts'
import { openKaldiLattices } from './lattice.ts'
import { readTransitionModel } from './transition-model.ts'

const { put } = testFolders()()
const plain = (value) =>
  Object.fromEntries(Object.entries(value).map(([name, v]) => [name, ArrayBuffer.isView(v) ? [...v] : v]))
const latticeOf = (object) => plain(openKaldiLattices(put('lat.ark', bytes('u ', object)))[0].load())

describe('Kaldi lattices', () => {
  it.each([kaldi.compactLattice, kaldi.compactLatticeText])(
    'are sorted and timed, with final weights as arcs',
    (object) => {
      expect(latticeOf(object)).toEqual({
        nodeFrames: [0, 2, 3],
        arcFrom: [0, 0, 1],
        arcTo: [1, 1, 2],
        arcWord: [7, 8, 0],
        arcGraphCost: [1, 2, 0.5],
        arcAcousticCost: [10, 20, 0],
        arcIdStart: [0, 2, 4, 5],
        transitionIds: [2, 1, 4, 3, 5],
        stored: { kind: 'compact', states: 2, arcs: 2 },
      })
    },
  )

  it.each([kaldi.plainLattice, kaldi.plainLatticeText])('take no frame for an input label of 0', (object) => {
    expect(latticeOf(object)).toMatchObject({
      nodeFrames: [0, 1, 1, 1],
      transitionIds: [2],
      stored: { kind: 'lattice' },
    })
  })

  it('keep only arcs on a complete path', () => {
    expect(latticeOf('\n0 1 7 1,0,2\n0 2 8 1,0,4_4\n3 1 9 1,0,\n1\n').arcWord).toEqual([7, 0])
    expect(latticeOf('\n0 1 7 1,0,2\n').arcFrom).toEqual([])
    expect(latticeOf('\n\n').arcFrom).toEqual([])
  })

  it('are refused one by one for a cycle or for paths of unequal length', () => {
    const archive = `a \n0 1 7 1,0,2\n1 0 7 1,0,2\n1\n\nb \n0 1 7 1,0,2\n0 1 8 1,0,2_2\n1\n\nc ${kaldi.plainLatticeText}`
    const [cyclic, uneven, sound] = openKaldiLattices(put('lat.ark', archive))
    expect(cyclic.load).toThrow(/lat.ark, byte 2: the lattice has a cycle/)
    expect(uneven.load).toThrow(/paths of 1 and 2 frames/)
    expect(sound.load().arcFrom).toHaveLength(3)
  })

  it('are found through a list', () => {
    put('lat.ark', bytes('u ', kaldi.compactLattice))
    expect(openKaldiLattices(put('lat.scp', 'v lat.ark:2'))[0].load().arcFrom).toHaveLength(3)
  })
})

it.each([kaldi.chainModel, kaldi.chainModelText])(
  'numbers transition-ids, and gives a self-loop its own pdf',
  (model) => {
    expect(plain(readTransitionModel(put('final.mdl', model)))).toEqual({
      pdfs: 2,
      phones: [1],
      pdfOf: [0, 1, 0],
      phoneOf: [0, 1, 1],
      hmmStateOf: [0, 0, 0],
      targetStateOf: [0, 0, 1],
      isSelfLoop: [0, 1, 0],
      isFinal: [0, 0, 1],
      logProbs: [0, -0.5, -1],
    })
  },
)

describe('Kaldi alignments', () => {
  const read = (file) => Array.from(kaldiIntVectors(file), ({ key, values }) => [key, ...values])

  it('may be text, binary or empty in one archive, or listed', () => {
    const file = put('ali.ark', bytes('a 1 2 \nb \0B', kaldi.sized(2, 3, 4), 'c \nd 5'))
    expect(read(file)).toEqual([['a', 1, 2], ['b', 3, 4], ['c'], ['d', 5]])
    expect(read(put('ali.scp', 'x ali.ark:9'))).toEqual([['x', 3, 4]])
  })

  it('have no cap on their length', () => {
    const values = Int32Array.from({ length: 70_000 }, (_, frame) => frame)
    expect(read(put('long.ark.gz', gzipSync(kaldi.intVectorArchive([['u', values]]))))).toEqual([
      ['u', ...values],
    ])
    expect(read(put('long.txt', `u ${values.join(' ')}\n`))).toEqual([['u', ...values]])
  })

  it('refuse a duplicate key, and a count that the file cannot hold', () => {
    expect(() => read(put('ali.ark', 'a 1\na 2\n'))).toThrow(/byte 4: duplicate key "a"/)
    expect(() => read(put('ali.ark', bytes('a \0B', kaldi.sized(2 ** 31 - 1))))).toThrow(/ends early/)
  })
})
