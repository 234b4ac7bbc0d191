import { describe, expect, it } from 'vitest'
import { inspectFile } from '../inspect.ts'
import { bytes, float32, int32, matrixOf, rowsOf, testFolders, uint16 } from '../testing/files.ts'
import { encodeHtkFeatures, readHtkFeatures, readHtkHeader } from './features.ts'

const { put } = testFolders()()
const rows = [
  [1, 7, -100],
  [2, 7, 0.5],
  [4, 7, 100],
]
const storages = ['big', 'little'].flatMap((byteOrder) =>
  [false, true].flatMap((compressed) =>
    [false, true].map((checksum) => ({ byteOrder, compressed, checksum })),
  ),
)

describe('HTK features', () => {
  it.each(storages)('are read whole and by range from %j', (storage) => {
    const file = put('u.htk', encodeHtkFeatures(matrixOf(rows), { ...storage, kindCode: 0x2306 }))
    expect(readHtkHeader(file)).toMatchObject({ ...storage, frames: 3, dim: 3, kind: 'MFCC_D_A_0' })
    const read = rowsOf(readHtkFeatures(file))
    expect(read).toEqual(
      storage.compressed ? rows.map((row) => row.map((value) => expect.closeTo(value, 2))) : rows,
    )
    expect(rowsOf(readHtkFeatures(file, { first: 1, last: 2 }))).toEqual(read.slice(1))
  })

  it('takes the byte order that fits the size when the period is 0', () => {
    expect(rowsOf(readHtkFeatures(put('u', bytes(int32(1, 0), uint16(8, 9), float32(1, 2)))))).toEqual([
      [1, 2],
    ])
  })

  it('reads a waveform’s integers, and passes the id of kind 12', () => {
    expect(rowsOf(readHtkFeatures(put('u', bytes(int32(2, 625), uint16(2, 0, 5, 65535)))))).toEqual([
      [5],
      [-1],
    ])
    expect(
      rowsOf(readHtkFeatures(put('u', bytes(int32(1, 1e5), uint16(4, 12), 'x'.repeat(16), float32(3))))),
    ).toEqual([[3]])
  })

  it('does not take a header that begins like gzip for gzip', () => {
    const frames = 0x088b1f
    const file = put(
      'u',
      encodeHtkFeatures({ rows: frames, cols: 1, data: new Float32Array(frames) }, { byteOrder: 'little' }),
    )
    expect(readHtkHeader(file).frames).toBe(frames)
  })

  it('reports a wrong checksum', () => {
    const content = encodeHtkFeatures(matrixOf(rows), { checksum: true })
    content[13] ^= 1
    expect(inspectFile(put('u', content)).checksum).toBe('wrong')
    expect(() => readHtkFeatures(put('damaged', content), { first: 2, last: 2 })).toThrow(
      /damaged: its checksum is wrong/,
    )
  })

  it('refuses a header that promises too much, VQ indices, and a range past the end', () => {
    const huge = put('huge', bytes(int32(2 ** 31 - 1, 1e5), uint16(4000, 9), float32(1)))
    expect(() => inspectFile(huge)).toThrow(/promises 2147483647 frames/)
    expect(() => readHtkHeader(put('u', encodeHtkFeatures(matrixOf(rows), { kindCode: 0x4006 })))).toThrow(
      /_V/,
    )
    const file = put('u', encodeHtkFeatures(matrixOf(rows)))
    expect(() => readHtkFeatures(file, { first: 1, last: 3 })).toThrow(/\[1,3\].* has 3/)
  })
})
