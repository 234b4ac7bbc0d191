import path from 'node:path'
import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['{electron,renderer,e2e}/**/*.test.{ts,tsx}'],
    env: { LATTICEWORK_CACHE: path.resolve('.cache/tests') },
    // It loads its own parts, by their URLs.
    server: { deps: { external: [/dist\/onnxruntime/] } },
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
})
