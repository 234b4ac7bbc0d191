import path from 'node:path'
import { defineConfig } from '@playwright/test'

process.env.LATTICEWORK_CACHE = path.resolve('.cache/tests')

// Windows that share a screen take the pointer from each other, so there is one worker to a screen.
const screens = Number(process.env.LATTICEWORK_TEST_SCREENS ?? 1)
const worker = process.env.TEST_PARALLEL_INDEX
if (screens > 1 && worker) process.env.DISPLAY += `.${worker}`

// Waits are long because training shares the machine with the window; a test that passes never uses them up.
export default defineConfig({
  testDir: 'e2e/app',
  testMatch: '*.spec.ts',
  workers: screens,
  timeout: 240_000,
  expect: { timeout: 45_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
})
