import { defineConfig } from '@playwright/test'
import base from '../../playwright.config.ts'
import { installers } from './support/installers.ts'

// A project is one way of getting Latticework.
export default defineConfig(base, {
  testDir: '.',
  outputDir: '../../test-results/installed',
  projects: [
    ...['tarball', 'git'].map((name) => ({ name, testMatch: 'npm.spec.ts' })),
    ...Object.keys(installers).map((name) => ({
      name,
      testMatch: 'app.spec.ts',
      grepInvert: name === 'deb' ? undefined : /@deb/,
    })),
  ],
})
