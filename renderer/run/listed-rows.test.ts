import { expect, test } from 'vitest'
import { rowsOf, sorted } from './listed-rows.ts'
import { epochMeans, epochPositions, metricValues, utterancesOf } from '../run-state/stage-data.ts'

const names = ['ce', 'mmi', 'b', 'Café', '__proto__', 'too short']
const records = {
  stage: [0, 1, 1, 1, 1],
  epoch: [1, 1, 1, 1, 2],
  key: [2, 2, 4, 3, 2],
  frames: [10, 10, 5, 30, 10],
  objective: [-9, -20, NaN, -30, -5],
  reason: [NaN, NaN, 5, NaN, NaN],
}
const values = metricValues(records, 1, 'objective')
const rows = utterancesOf(records, names, 1)
const keysOf = (rows) => rows.map(({ key }) => key)

test('an unfinished epoch is taken to be as long as the one before', () => {
  expect([...epochPositions(records, 1, 1)]).toEqual([NaN, 0.25, NaN, 0.75, 1.25])
})

test('a first epoch is placed by its progress', () => {
  expect(epochPositions(records, 0, 0.1)[0]).toBeCloseTo(0.05)
})

test('an epoch’s mean is over frames, not utterances', () => {
  expect(epochMeans(records, values)).toEqual([
    [1, -1.25],
    [2, -0.5],
  ])
})

const listed = (filter) => rowsOf({ records, names }, rows, { search: '', ...filter })

test('rows hold their histories, and skipped ones sort last either way', () => {
  expect(rows[0]).toMatchObject({ key: 'b', history: [1, 4], latest: 4 })
  expect(keysOf(sorted(listed({}), { column: 'value', descending: false }, records, values))).toEqual([
    'Café',
    'b',
    '__proto__',
  ])
  expect(keysOf(sorted(listed({}), { column: 'value', descending: true }, records, values))).toEqual([
    'b',
    'Café',
    '__proto__',
  ])
})

test('search ignores case and Unicode form', () => {
  expect(keysOf(listed({ search: 'CAFE\u0301' }))).toEqual(['Café'])
})

test('a row stands for the record of the chosen epoch, or for the brushed one', () => {
  expect(listed({})[0]).toMatchObject({ key: 'b', record: 4 })
  expect(listed({ epoch: 1 })[0]).toMatchObject({ key: 'b', record: 1 })
  expect(listed({ epoch: 2, brushed: new Set([1]) })).toMatchObject([{ key: 'b', record: 1 }])
})
