import fs from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { projectRoot } from '../support/cli.ts'
import { allPages, proseOf } from '../support/pages.ts'

/** As GitHub makes them, but for its numbering of repeated headings. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  )

/** The links that stay inside the repository. */
const linksOf = (page) =>
  Array.from(
    proseOf(page)
      .replace(/`[^`\n]*`/g, '')
      .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g),
    ([, file, anchor]) => ({
      file: file ? path.posix.join(path.posix.dirname(page), file) : page,
      anchor,
    }),
  )

const exists = (file) => fs.existsSync(path.join(projectRoot, file))

it.each(allPages)('every link of %s leads to a file and heading', (page) => {
  const isBroken = ({ file, anchor }) =>
    !exists(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor))
  expect(linksOf(page).filter(isBroken)).toEqual([])
})

it('every source file that the pages name is there', () => {
  const named = allPages.flatMap(
    (page) => proseOf(page).match(/\b(?:electron|renderer|native|resources|e2e)\/[\w/.-]+\.\w+/g) ?? [],
  )
  expect(named).toContain('electron/engine/index.ts')
  expect(named.filter((file) => !exists(file) && !file.includes('/build/'))).toEqual([])
})

it('the README lists every page, and every picture and example is linked', () => {
  const filesOf = (pages) => new Set(pages.flatMap(linksOf).map(({ file }) => file))
  expect(allPages.slice(1).filter((page) => !filesOf(['README.md']).has(page))).toEqual([])
  const extras = ['docs/images', 'docs/examples'].flatMap((folder) =>
    fs.readdirSync(path.join(projectRoot, folder)).map((name) => `${folder}/${name}`),
  )
  const linked = filesOf(allPages)
  expect(extras.filter((file) => !linked.has(file))).toEqual([])
})
