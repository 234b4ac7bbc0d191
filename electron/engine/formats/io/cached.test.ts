import fs from 'node:fs'
import path from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { cacheFolder } from './cache.ts'
import { cached } from './cached.ts'

const scratch = scratchFolders()
afterEach(() => vi.unstubAllEnvs())

test('the eight newest values of a kind are kept', () => {
  vi.stubEnv('LATTICEWORK_CACHE', scratch())
  const folder = cacheFolder('numbers')
  for (let number = 0; number < 10; number++) {
    cached('numbers', [String(number)], () => number)
    for (const file of fs.readdirSync(folder).map((name) => path.join(folder, name)))
      fs.utimesSync(file, 0, fs.statSync(file).mtimeMs / 1000 - 10)
  }
  expect(fs.readdirSync(folder)).toHaveLength(8)
  expect([9, 2, 1].map((number) => cached('numbers', [String(number)], () => 'anew'))).toEqual([9, 2, 'anew'])
})
