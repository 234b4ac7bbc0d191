import js from '@eslint/js'
import reactHooks from 'eslint-plugin-react-hooks'
import { defineConfig } from 'eslint/config'
import globals from 'globals'
import tseslint from 'typescript-eslint'

// Which of our own files may import which is checked by resources/scripts/structure.js.
const tests = ['**/*.test.*', '**/testing/**', 'e2e/**']

const forbid = (files, ...patterns) => ({
  files,
  ignores: tests,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
})
const noInterface = {
  regex: '^(electron|react|react-dom)$',
  message: 'Only the window uses Electron and React.',
}
const noNode = { regex: '^node:', message: 'The renderer loads this code, and has no Node.' }

export default defineConfig(
  { ignores: ['dist', 'release', 'runs', '.cache', 'native', 'test-results'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.{ts,tsx}'], extends: [tseslint.configs.recommended] },
  {
    files: ['{electron,renderer}/**/*.{ts,tsx}'],
    ignores: tests,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  { files: ['renderer/**/*.{ts,tsx}'], extends: [reactHooks.configs.flat.recommended] },
  forbid(['electron/engine/**', 'electron/cli/**'], noInterface),
  forbid(['electron/engine/schema/**', 'electron/protocol/**'], noInterface, noNode),
  forbid(['electron/preload/**'], noNode),
  forbid(['renderer/**'], noNode, {
    regex: '^electron$',
    message: 'The renderer knows only electron/protocol.',
  }),
)
