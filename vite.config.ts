import react from '@vitejs/plugin-react'
import { defineConfig, type UserConfig } from 'vite'

const renderer: UserConfig = {
  root: 'renderer',
  plugins: [react()],
  // The page loads from the disk, so one large script costs nothing; inlined fonts would need a looser CSP.
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    target: 'chrome140',
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 4000,
    reportCompressedSize: false,
    license: { fileName: 'licenses.json' },
  },
}

/** A sandboxed preload script must be one CommonJS file. */
const preload: UserConfig = {
  build: {
    outDir: 'dist/preload',
    lib: { entry: 'electron/preload/index.ts', formats: ['cjs'], fileName: () => 'index.cjs' },
    rolldownOptions: { external: ['electron'] },
  },
}

/**
 * All that Node runs. A job starts three threads, and loading hundreds of modules in each would take a second.
 * It is one build, so that a user's module that imports the library gets the very classes that its caller has.
 */
const engine: UserConfig = {
  ssr: { noExternal: ['commander', 'yaml', 'zod'] },
  build: {
    ssr: true,
    outDir: 'dist/bundle',
    target: 'node20',
    license: { fileName: 'licenses.json' },
    rolldownOptions: {
      input: {
        index: 'electron/engine/index.ts',
        cli: 'electron/cli/index.ts',
        'job-worker': 'electron/engine/jobs/job-worker.ts',
        'reader-worker': 'electron/engine/batching/thread/reader-worker.ts',
        'decoder-worker': 'electron/engine/formats/speech/compressed/decoder-worker.ts',
        copies: 'electron/engine/corpus/prepared/copies.ts',
        'main/index': 'electron/main/index.ts',
        'main/job-process': 'electron/main/jobs/job-process.ts',
        'main/worker': 'electron/main/workers/entry.ts',
      },
      output: {
        // The npm package leaves main/ out.
        chunkFileNames: ({ moduleIds }) =>
          `${moduleIds.some((id) => id.includes('/electron/main/')) ? 'main' : 'shared'}/[name]-[hash].js`,
      },
    },
  },
}

const byMode: Partial<Record<string, UserConfig>> = { preload, engine }

export default defineConfig(({ mode }) => byMode[mode] ?? renderer)
