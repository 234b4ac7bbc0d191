import fs from 'node:fs'
import { describe, expect, it } from 'vitest'
import { encodeHtkFeatures } from './htk/features.ts'
import { keyMatcher } from './keys.ts'
import { loadMatrix, openMatrices } from './matrix-files.ts'
import { requireMatrices } from './testing/matrices.ts'
import { joinedMatrixWriter, kaldiArchiveWriter, matrixFolderWriter } from './matrix-writer.ts'
import { readNpy, writeNpy } from './npy.ts'
import {
  bytes,
  float32,
  float64,
  int64,
  matrixOf,
  npyFile,
  rowsOf,
  testFolders,
  uint16,
} from './testing/files.ts'
import { kaldiMatrices, mixedArchive, sized } from './testing/kaldi-bytes.ts'

const { at, put } = testFolders()()
const read = (file) => requireMatrices(file).map((entry) => [entry.key, rowsOf(loadMatrix(entry))])
const square = [
  [0, 255],
  [64, 192],
]
const three = [[1], [2], [3]]

describe('Kaldi archives', () => {
  it('may mix every form of matrix', () => {
    expect(read(put('mixed.ark', mixedArchive))).toEqual(
      Object.keys(kaldiMatrices).map((key) => [key, square]),
    )
  })

  it.each(Object.keys(kaldiMatrices))('give ranges of a %s matrix through a list', (form) => {
    put('one.ark', bytes('u ', kaldiMatrices[form]))
    put('lone.mat', kaldiMatrices[form])
    const list = put(
      'x.scp',
      'a one.ark:2[1:1]\nb one.ark:2[0:1,1:1]\nc one.ark:2[:,0:0]\nd lone.mat\ne one.ark:2[1:3]',
    )
    const cuts = [[[64, 192]], [[255], [192]], [[0], [64]], square, [[64, 192]]]
    expect(read(list).map(([, rows]) => rows)).toEqual(cuts)
  })

  it('hold vectors, empty matrices and values that are not finite', () => {
    const archive = bytes(
      'v \0BFV ',
      sized(2),
      float32(1, 2),
      'e \0BCM ',
      Buffer.alloc(20),
      't [ ]\nn [ nan -inf ]\n',
    )
    expect(read(put('x.ark', archive))).toEqual([
      ['v', [[1, 2]]],
      ['e', []],
      ['t', []],
      ['n', [[NaN, -Infinity]]],
    ])
  })

  it('are refused for ragged rows, or a size that the file cannot hold', () => {
    expect(() => read(put('x.ark', 'u [\n1 2\n3 ]'))).toThrow(/byte 8: expected a row of 2 values/)
    expect(() => read(put('x.ark', bytes('u \0BFM ', sized(2 ** 31 - 1, 2 ** 31 - 1))))).toThrow(/ends early/)
  })
})

describe('npy', () => {
  it.each([
    ['float16', npyFile('<f2', '2, 2', uint16(0, 0x5bf8, 0x5400, 0x5a00))],
    ['float64', npyFile('<f8', '2, 2', float64(0, 255, 64, 192))],
    ['big-endian', npyFile('>f4', '2, 2', float32(0, 255, 64, 192).swap32())],
    ['Fortran order', npyFile('<f4', '2, 2', float32(0, 64, 255, 192), 'True')],
    ['a batch axis of 1', npyFile('<f4', '1, 2, 2', float32(0, 64, 255, 192), 'True')],
    ['int64', npyFile('<i8', '2L, 2L', int64(0, 255, 64, 192))],
  ])('is read with %s', (_, content) => expect(read(put('u.1.NPY', content))).toEqual([['u.1', square]]))

  it('decodes the edges of float16, and three axes in Fortran order', () => {
    const halves = readNpy(put('x', npyFile('<f2', '4,', uint16(1, 0xfc00, 0x7e00, 0xc100)))).data
    expect([...halves]).toEqual([2 ** -24, -Infinity, NaN, -2.5])
    expect([...readNpy(put('x', npyFile('<f4', '2, 1, 3', float32(0, 3, 1, 4, 2, 5), 'True'))).data]).toEqual(
      [0, 1, 2, 3, 4, 5],
    )
  })

  it.each([Float32Array, Float64Array, Int32Array])('is written from %o', (Values) => {
    const array = { shape: [3], data: Values.of(9, 1, -2, 3).subarray(1) }
    writeNpy(at('x.npy'), array)
    expect(readNpy(at('x.npy'))).toEqual(array)
  })

  it('is refused with pickled objects, or a real batch', () => {
    expect(() => read(put('x', npyFile('|O', '1,', 'pickle')))).toThrow(/type "O"/)
    expect(() => read(put('x', npyFile('<f4', '2, 1, 1', float32(1, 2))))).toThrow(/shape is \(2, 1, 1\)/)
  })
})

describe('lists', () => {
  put('my data/a=b.htk', encodeHtkFeatures(matrixOf(three)))
  put('d.x/u', encodeHtkFeatures(matrixOf(three)))

  it.each([
    ['my data/a=b.htk', 'my data/a=b', three],
    ['my data\\a=b.htk[1,2]', 'my data/a=b', three.slice(1)],
    ['d.x/u', 'd.x/u', three],
    ['k.1.mfc=my data/a=b.htk', 'k.1', three],
    ['=1+1.mfc = .../d.x/u [0, 0]', '=1+1', three.slice(0, 1)],
    ['__proto__ my data/a=b.htk', '__proto__', three],
  ])('read the line %s', (line, key, rows) => expect(read(put('x.scp', line))).toEqual([[key, rows]]))

  it('set aside entries that cannot be read, with their line', () => {
    const { entries, unreadable } = openMatrices(put('x.scp', 'a=gone.htk\nb=d.x/u[1,3]\nc=d.x/u\n'))
    expect(entries).toMatchObject([{ key: 'c', index: 2 }])
    expect(unreadable.map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/x.scp:1: .*gone.htk: no such file/),
      expect.stringMatching(/x.scp:2: .*\[1,3\].* there are 3/),
    ])
  })

  it('refuse a duplicate key and a reversed range', () => {
    expect(() => read(put('x.scp', 'a.1=d.x/u\na.2=d.x/u'))).toThrow(/x.scp:2: duplicate key "a"/)
    expect(() => read(put('x.scp', 'a=d.x/u[2,1]'))).toThrow(/x.scp:1: the range starts at 2/)
  })

  it('never run a shell pipe', () => {
    expect(() => read(put('x.scp', `a touch ${at('ran')} |`))).toThrow(/x.scp:1: .* shell pipe/)
    expect(fs.existsSync(at('ran'))).toBe(false)
  })
})

it.each([
  ['a Kaldi archive', (scp) => kaldiArchiveWriter(at('out/x.ark'), { scp })],
  ['a gzip text archive', (scp) => kaldiArchiveWriter(at('out/x.ark.gz'), { scp, text: true })],
  ['an HTK archive', (scp) => joinedMatrixWriter(at('out/x.htk'), 'htk', { scp, rows: 4, cols: 2 })],
  ['HTK files', (scp) => matrixFolderWriter(at('out/files'), 'htk', { scp })],
  ['npy files', (scp) => matrixFolderWriter(at('out/files'), 'npy', { scp })],
])('writes %s with a list that reads back', (_, open) => {
  const written = [
    ['../a.b', square],
    [
      'é=1',
      [
        [0.5, 1],
        [2, 3],
      ],
    ],
  ]
  const writer = open(at('out/x.scp'))
  for (const [key, rows] of written) writer.add(key, matrixOf(rows))
  writer.commit()
  expect(read(at('out/x.scp'))).toEqual(written)
})

it.each([encodeHtkFeatures(matrixOf(square)), kaldiMatrices.float])(
  'reads floats in place, into shared memory too',
  (content) => {
    const memory = new Float32Array(new SharedArrayBuffer(24))
    const into = memory.subarray(1, 5)
    expect(loadMatrix(requireMatrices(put('u', content))[0], into).data).toBe(into)
    expect([...memory]).toEqual([0, ...square.flat(), 0])
  },
)

it('matches keys across folders only where that is unambiguous', () => {
  const find = keyMatcher(['u', 'dir/u', 'a/v', 'b/v', 'c/w', 'sa?_*', '__proto__'])
  const keys = ['dir/u', 'other/u', 'v', 'x/a/v', 'w', 'd/w', 'd/sa1_x', '__proto__', 'constructor']
  expect(keys.map(find)).toEqual([1, 0, undefined, 2, 4, undefined, 5, 6, undefined])
})

it('refuses a matrix whose header promises billions of empty rows or columns', () => {
  for (const shape of ['2000000000, 0', '0, 2000000000'])
    expect(() => openMatrices(put('hollow.npy', npyFile('<f4', shape, '')))).toThrow(
      /hollow.npy: .*holds no values/,
    )
})
