import fs from 'node:fs'
import path from 'node:path'
import { projectRoot } from './cli.ts'

const fence = /^```(\w*)\n(.*?)^```$/gms

/** `page` is relative to the repository. */
export const readPage = (page) => fs.readFileSync(path.join(projectRoot, page), 'utf8')

export const codeBlocksOf = (page) =>
  Array.from(readPage(page).matchAll(fence), ([, language, code]) => ({ language, code }))

export const proseOf = (page) => readPage(page).replace(fence, '')

export const allPages = [
  'README.md',
  ...fs
    .readdirSync(path.join(projectRoot, 'docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]
