import js from '@eslint/js'
import reactHooks from 'eslint-plugin-react-hooks'
import { defineConfig } from 'eslint/config'
import globals from 'globals'
import tseslint from 'typescript-eslint'

/** The engine's layers, top first. A layer imports only from those after it. */
const layers = [
  'jobs',
  'diagnosis',
  'training',
  'runs',
  'search',
  'criteria',
  'models',
  'graph',
  'reader',
  'features',
  'backend',
  'formats',
  'schema',
]
const tests = ['**/*.test.*', '**/testing/**', 'e2e/**']

const forbid = (files, ...patterns) => ({
  files,
  ignores: tests,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
})
const folders = (names, message) => ({ regex: `^(\\.\\./)+(${names.join('|')})/`, message })
const noInterface = {
  regex: '^(electron|react|react-dom)$',
  message: 'Only the window uses Electron and React.',
}
const noNode = { regex: '^node:', message: 'The renderer loads this code, and has no Node.' }
const shells = ['main', 'preload', 'cli', 'protocol', 'renderer']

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
  layers.map((layer, index) =>
    forbid(
      [`electron/engine/${layer}/**`],
      folders([...shells, ...layers.slice(0, index)], 'Imports point down the layers, never up.'),
      noInterface,
      ...(layer === 'schema' ? [noNode] : []),
    ),
  ),
  forbid(
    ['electron/cli/**'],
    folders(['main', 'preload', 'renderer'], 'The command line has no window.'),
    noInterface,
  ),
  forbid(
    ['electron/main/**'],
    folders(['renderer', 'preload'], 'The main process knows the window by its protocol.'),
  ),
  forbid(
    ['electron/protocol/**', 'electron/preload/**'],
    { regex: '^(\\.\\./)+(?!engine/schema/|protocol/)', message: 'The protocol takes only engine/schema.' },
    noNode,
  ),
  forbid(
    ['renderer/**'],
    { regex: '(^|/)electron($|/(?!protocol/))', message: 'The renderer knows only electron/protocol.' },
    noNode,
  ),
)
