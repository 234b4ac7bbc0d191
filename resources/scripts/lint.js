// npm run lint [-- --fix]: ESLint, Prettier, clang-format and actionlint over the whole tree.
import { findActionlint } from './setup/actionlint.js'
import { ensurePackages } from './setup/packages.js'
import { attempt, main, outputOf, packageFile } from './setup/shell.js'
import { requireDebianPackages } from './setup/system.js'

await main(() => {
  ensurePackages()
  requireDebianPackages(['clang-format'], 'Linting C++')
  const actionlint = findActionlint()
  const fix = process.argv.includes('--fix')
  const listing =
    outputOf('git', ['ls-files', '-co', '--exclude-standard', '*.h', '*.cpp', '*.cu', '*.cuh']) ?? ''
  const statuses = [
    attempt(process.execPath, [
      packageFile('eslint/bin/eslint.js'),
      '--max-warnings=0',
      ...(fix ? ['--fix'] : []),
    ]),
    attempt(process.execPath, [
      packageFile('prettier/bin/prettier.cjs'),
      fix ? '--write' : '--check',
      '--log-level=warn',
      '.',
    ]),
    attempt('clang-format', [...(fix ? ['-i'] : ['--dry-run', '--Werror']), ...listing.trim().split('\n')]),
    actionlint ? attempt(actionlint, []) : 0,
  ]
  return Math.max(...statuses)
})
