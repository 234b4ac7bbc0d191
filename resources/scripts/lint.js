// npm run lint [-- --fix]: the tree's structure, ESLint, Prettier, clang-format, ruff and actionlint.
import fs from 'node:fs'
import path from 'node:path'
import { findActionlint } from './setup/actionlint.js'
import { ensurePackages } from './setup/packages.js'
import { attempt, main, outputOf, packageFile, root } from './setup/shell.js'
import { requireDebianPackages } from './setup/system.js'
import { structureFaults } from './structure.js'
import { ensurePythonProgram, pythonSources } from './setup/python.js'

await main(() => {
  ensurePackages()
  requireDebianPackages(['clang-format'], 'Linting C++')
  const actionlint = findActionlint()
  const ruff = ensurePythonProgram('ruff')
  const ruffInputs = ['--quiet', '--config=resources/python/ruff.toml', ...pythonSources, 'e2e/python']
  const fix = process.argv.includes('--fix')
  const listing = outputOf('git', ['ls-files', '-co', '--exclude-standard']) ?? ''
  const files = listing.split('\n').filter((file) => fs.existsSync(path.join(root, file)))
  const faults = structureFaults(files, (file) => fs.readFileSync(path.join(root, file), 'utf8'))
  for (const fault of faults) console.error(fault)
  const statuses = [
    Number(faults.length > 0),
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
    attempt('clang-format', [
      ...(fix ? ['-i'] : ['--dry-run', '--Werror']),
      ...files.filter((file) => /\.(h|cpp|cuh?)$/.test(file)),
    ]),
    ruff ? attempt(ruff, ['check', ...(fix ? ['--fix'] : []), ...ruffInputs]) : 0,
    ruff ? attempt(ruff, ['format', ...(fix ? [] : ['--check']), ...ruffInputs]) : 0,
    actionlint ? attempt(actionlint, []) : 0,
  ]
  return Math.max(...statuses)
})
