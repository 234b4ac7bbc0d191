import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, expect, it } from 'vitest'
import * as library from '../../electron/engine/index.ts'
import { projectRoot } from '../support/cli.ts'
import { codeBlocksOf, readPage } from '../support/pages.ts'
import { scratchFolders } from '../support/scratch.ts'

const page = 'docs/reference/library.md'
const project = scratchFolders()()
/** Each is followed by what it prints. */
const examples = codeBlocksOf(page).flatMap(({ language, code }, index, blocks) =>
  language === 'ts' ? [{ name: `example${index / 2 + 1}`, code, printed: blocks[index + 1].code }] : [],
)
let compilation

beforeAll(() => {
  const links = {
    resources: 'resources',
    'node_modules/latticework': '.',
    'node_modules/@types': 'node_modules/@types',
  }
  fs.mkdirSync(path.join(project, 'node_modules'))
  for (const [link, target] of Object.entries(links))
    fs.symlinkSync(path.join(projectRoot, target), path.join(project, link), 'junction')
  for (const { name, code } of examples) fs.writeFileSync(path.join(project, `${name}.mts`), code)
  const flags = '--strict --skipLibCheck --module nodenext --target es2023 --lib es2023 --types node'.split(
    ' ',
  )
  const tsc = path.join(projectRoot, 'node_modules/typescript/bin/tsc')
  compilation = spawnSync(process.execPath, [tsc, ...flags, ...examples.map(({ name }) => `${name}.mts`)], {
    cwd: project,
    encoding: 'utf8',
  })
})

it('the examples pass the type checker', () => {
  expect(examples.length).toBeGreaterThan(0)
  expect(compilation).toMatchObject({ stdout: '', status: 0 })
})

it.each(examples)('$name prints what the page shows', ({ name, printed }) => {
  expect(execFileSync(process.execPath, [`${name}.mjs`], { cwd: project, encoding: 'utf8' })).toBe(printed)
})

it('the page lists exactly what the library exports', () => {
  const rows = readPage(page).split('## Every export')[1].match(/^\|.*/gm).join('')
  const listed = Array.from(rows.matchAll(/`(\w+)`/g), ([, name]) => name)
  expect(listed.toSorted()).toEqual(Object.keys(library).toSorted())
})
