import { expect, it } from 'vitest'
import { standardClock } from '../../schema/frame-clock.ts'
import { classMap } from './maps.ts'

/** The names of the rows between two times, where frame n is all class n's. */
function rowsOfDiagonal(size, start, end) {
  const names = Array.from({ length: size }, (_, id) => `c${id}`)
  const data = new Float32Array(size * size).map((_, at) => Number(at % (size + 1) === 0))
  const utterance = { classes: { names }, clock: standardClock }
  const map = classMap(utterance, { id: 'map', title: 'Map' }, { rows: size, cols: size, data })
  return map.tileOf({ start, end, pixels: 100 }).rowLabels
}

it('keeps the rows of a few classes wherever the view is', () => {
  expect(rowsOfDiagonal(4, 0.021, 0.029)).toEqual(['c0', 'c1', 'c2', 'c3'])
})

it('gives the rows to the classes in view when there are too many for all', () => {
  expect(rowsOfDiagonal(300, 0, 3)).toHaveLength(95)
  expect(rowsOfDiagonal(300, 2.505, 2.525)).toEqual(['c250', 'c251', 'c252'])
})
