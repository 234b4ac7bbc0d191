// Follows a page of the manual as a reader would, and compares what is printed with what the page shows.
import { spawnSync } from 'node:child_process'
import { expect } from 'vitest'
import { cliScript } from './cli.ts'
import { codeBlocksOf } from './pages.ts'

/** A `yaml` block whose first line is a comment is saved under that name. */
function commandsOf({ language, code }) {
  const file = language === 'yaml' && /^# (\S+)\n/.exec(code)?.[1]
  if (file) return `cat > ${file} <<'END'\n${code}END\n`
  return language === 'sh' ? code : ''
}

/** Fractions vary with the machine, columns with their contents, and `…` stands for anything. */
function patternOf(line) {
  const literal = line.trim().replace(/[\\^$*+?()[\]{}|.]/g, '\\$&')
  const loose = literal
    .replace(/-?\d+\\\.\d+/g, '-?[\\d.]+')
    .replace(/ +/g, ' +')
    .replaceAll('…', '.*')
  return new RegExp(`^${loose}$`, 'm')
}

/** Runs the `sh` blocks in one shell, expects every line of the `console` blocks, and returns all that was printed. */
export function followPage(page, folder) {
  const blocks = codeBlocksOf(page)
  const preamble = 'set -euo pipefail\nexec 2>&1\nlatticework() { "$NODE" "$CLI" "$@"; }\n'
  const { status, stdout } = spawnSync('bash', ['-c', preamble + blocks.map(commandsOf).join('')], {
    cwd: folder,
    env: { ...process.env, NODE: process.execPath, CLI: cliScript },
    encoding: 'utf8',
  })
  expect(status, stdout).toBe(0)
  const shown = blocks.flatMap(({ language, code }) => (language === 'console' ? code.split('\n') : []))
  for (const line of shown.filter(Boolean)) expect(stdout).toMatch(patternOf(line))
  return stdout
}
