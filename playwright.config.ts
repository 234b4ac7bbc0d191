import { defineConfig } from '@playwright/test'

// Waits are long because training shares the machine with the window; a test that passes never uses them up.
export default defineConfig({
  testDir: 'e2e/app',
  testMatch: '*.spec.ts',
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 45_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
})
