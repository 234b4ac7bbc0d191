import { expect, test } from 'vitest'
import { readerAddon } from './reader-kernels.ts'

const { RowTable, firstNotFinite } = readerAddon()

test('rows are stacked with their neighbours, and a sequence’s ends are repeated', () => {
  const table = new RowTable(3, 2, 1, 1)
  table.set(0, Float32Array.of(1, 2, 3, 4, 5, 6))
  table.set(2, Float32Array.of(7, 8))
  const out = new Float32Array(18)
  table.gather(Int32Array.of(0, 2, 0), Int32Array.of(2, 5, 0), out)
  expect([...out]).toEqual([3, 4, 5, 6, 5, 6, 7, 8, 7, 8, 7, 8, 1, 2, 1, 2, 3, 4])
})

test('a wrong id or size is an error', () => {
  const table = new RowTable(2, 2, 0, 0)
  const gather = (id, length = 2) => table.gather(Int32Array.of(id), Int32Array.of(0), new Int32Array(length))
  table.set(0, Int32Array.of(1, 2))
  expect(() => table.set(2, Int32Array.of(1, 2))).toThrow('no sequence 2')
  expect(() => table.set(1, Int32Array.of(1))).toThrow('whole frames')
  expect(() => gather(0, 1)).toThrow('must hold')
  for (const id of [-1, 1, 2]) expect(() => gather(id)).toThrow('has not been set')
  table.clear()
  expect(() => gather(0)).toThrow('has not been set')
  expect(() => new RowTable(1, 0, 0, 0)).toThrow('a row must have')
})

test('the first value that is not finite is found', () => {
  const found = [3e38, NaN, -Infinity].map((value) => firstNotFinite(new Float32Array(99).fill(value, 70)))
  expect(found).toEqual([-1, 70, 70])
})
