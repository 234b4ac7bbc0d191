import fs from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { runFile } from '../run-folder.ts'
import { emptyLogs, RunWriter } from '../run-writer.ts'
import { RunFollower } from './run-follower.ts'
import { newRun, scored } from './testing/written-run.ts'

const scratch = scratchFolders()
const keysOf = ({ records, names }) => Array.from(records.key, (index) => names[index])

function finishedRun(records) {
  const writer = newRun(scratch())
  for (const record of records) writer.record(record)
  writer.close({ state: 'finished' })
  return writer.folder
}

test('an update holds only what is new', () => {
  const writer = newRun(scratch())
  const follower = new RunFollower(writer.folder)
  writer.record(scored('a', { dengamma: 1.5, path: [1, 10] }))
  writer.sync()
  const first = follower.updateSince(undefined)
  expect(keysOf(first)).toEqual(['a'])
  expect([...first.records.dengamma]).toEqual([1.5])

  writer.record({ ...scored('b'), objective: undefined, status: 'skipped', reason: 'has no lattice' })
  writer.step({ stage: 'main', epoch: 1, step: 2, frames: 10, objective: -0.5, rate: 1 })
  writer.close({ state: 'finished' })
  const second = follower.updateSince(first.cursor)
  expect(second.names).toEqual(['b', 'has no lattice'])
  expect([...second.records.objective]).toEqual([NaN])
  expect([...second.steps.objective]).toEqual([-0.5])
  expect(second.status.state).toBe('finished')
})

test('however a log is cut into writes, and whatever its keys hold, each record arrives once and whole', () => {
  const key = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('__proto__', ',"path":[', 'a\n"b', 'main'),
  )
  const record = fc.record({ key, path: fc.option(fc.array(fc.nat(99)), { nil: undefined }) })
  fc.assert(
    fc.property(
      fc.array(record, { minLength: 1 }),
      fc.integer({ min: 7, max: 300 }),
      (drafts, bytesAWrite) => {
        const records = drafts.map(({ key, path }) => scored(key, { path }))
        const folder = finishedRun(records)
        const file = runFile(folder, 'records')
        const bytes = fs.readFileSync(file)
        fs.truncateSync(file)
        const follower = new RunFollower(folder)
        for (let offset = 0; offset < bytes.length; offset += bytesAWrite) {
          fs.appendFileSync(file, bytes.subarray(offset, offset + bytesAWrite))
          follower.read()
        }
        const update = follower.updateSince(undefined)
        expect(keysOf(update)).toEqual(records.map(({ key }) => key))
        expect(update.damagedLines).toBe(0)
        expect(records.map((_, row) => follower.recordAt(row))).toEqual(records)
      },
    ),
    { seed: 1, numRuns: 25 },
  )
})

test('a line longer than a block is read', () => {
  const path = Array.from({ length: 2_400_000 }, () => 7)
  const follower = new RunFollower(finishedRun([scored('long', { path }), scored('next')]))
  expect(keysOf(follower.updateSince(undefined))).toEqual(['long', 'next'])
  expect(follower.recordAt(0).path).toHaveLength(path.length)
})

test('damaged lines are counted and left out', () => {
  const folder = finishedRun([scored('a')])
  const lines = [
    '{"stage":"main","epo',
    '',
    'null',
    '{"stage":"main","epoch":1e30,"key":"x","objective":1}',
    JSON.stringify(scored('b')),
  ]
  fs.appendFileSync(runFile(folder, 'records'), `${lines.join('\n')}\n`)
  const follower = new RunFollower(folder)
  const update = follower.updateSince(undefined)
  expect(keysOf(update)).toEqual(['a', 'b'])
  expect(update.damagedLines).toBe(4)
  expect(follower.recordAt(1).key).toBe('b')
})

test('a resumed run is read afresh, even if its log has grown past the old length', () => {
  const folder = finishedRun([scored('old')])
  const follower = new RunFollower(folder)
  const { cursor } = follower.updateSince(undefined)
  const writer = RunWriter.reopen(folder, () => emptyLogs)
  for (const key of ['new', 'newer']) writer.record(scored(key))
  writer.close({ state: 'stopped' })
  const update = follower.updateSince(cursor)
  expect(update.cursor.reading).not.toBe(cursor.reading)
  expect(keysOf(update)).toEqual(['new', 'newer'])
})
