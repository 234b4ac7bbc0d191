import fs from 'node:fs'
import path from 'node:path'
import { afterEach, expect, it, vi } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { keepLockFresh, liveWriterOf, RunLock } from './lock.ts'

const newFolder = scratchFolders()
const lockIn = (folder) => path.join(folder, 'writer.lock')
afterEach(() => vi.useRealTimers())

it('a busy writer’s lock is kept fresh, and another machine’s is left to go stale', () => {
  const [own, foreign] = [newFolder(), newFolder()]
  const lock = new RunLock(own)
  fs.writeFileSync(lockIn(foreign), '{"host":"elsewhere","pid":7,"started":""}')
  vi.useFakeTimers()
  const stops = [own, foreign].map(keepLockFresh)
  expect(liveWriterOf(foreign)).toBe('process 7 on elsewhere')
  vi.advanceTimersByTime(600_000)
  expect(Date.now() - fs.statSync(lockIn(own)).mtimeMs).toBeLessThan(60_000)
  expect(liveWriterOf(foreign)).toBeUndefined()
  for (const stop of stops) stop()
  expect(vi.getTimerCount()).toBe(0)
  lock.release()
})

it.runIf(process.platform === 'linux')('a dead writer’s process id, in use again, does not block', () => {
  const folder = newFolder()
  const first = new RunLock(folder)
  expect(() => new RunLock(folder)).toThrow(/is writing this run/)
  const writer = JSON.parse(fs.readFileSync(lockIn(folder), 'utf8'))
  first.release()
  fs.writeFileSync(lockIn(folder), JSON.stringify({ ...writer, started: '0' }))
  new RunLock(folder).release()
  expect(fs.readdirSync(folder)).toEqual([])
})
