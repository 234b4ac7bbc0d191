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
    outDir: 'dist/electron/preload',
    lib: { entry: 'electron/preload/index.ts', formats: ['cjs'], fileName: () => 'index.cjs' },
    rolldownOptions: { external: ['electron'] },
  },
}

export default defineConfig(({ mode }) => (mode === 'preload' ? preload : renderer))
