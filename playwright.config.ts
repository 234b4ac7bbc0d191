import path from 'node:path'
import { defineConfig } from '@playwright/test'

process.env.LATTICEWORK_CACHE = path.resolve('.cache/tests')

// Waits are long because training shares the machine with the window; a test that passes never uses them up.
export default defineConfig({
  testDir: 'e2e/app',
  testMatch: '*.spec.ts',
  // Several apps at once take the pointer and the cores from each other.
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 45_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
})
