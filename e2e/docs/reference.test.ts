import fs from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { z } from 'zod'
import { Job } from '../../electron/engine/schema/job/job.ts'
import { generatedPages } from '../../resources/scripts/docs/pages.js'
import { projectRoot } from '../support/cli.ts'

/** Every key under a JSON Schema, as `[dotted name, schema]`. */
function keysOf({ properties = {}, items, oneOf = [] }, prefix = '') {
  return [
    ...Object.entries(properties).flatMap(([key, field]) => [
      [prefix + key, field],
      ...keysOf(field, `${prefix}${key}.`),
    ]),
    ...[items || {}, ...oneOf].flatMap((inner) =>
      Object.keys(inner).length > 0 ? keysOf(inner, prefix) : [],
    ),
  ]
}

const keys = keysOf(z.toJSONSchema(Job, { io: 'input' }))
const pages = await generatedPages()

it.each([...pages.keys()])('%s is up to date; if not, run "npm run docs"', (file) => {
  expect(fs.readFileSync(path.join(projectRoot, file), 'utf8')).toBe(pages.get(file))
})

it('every job key has a description', () => {
  expect(keys.map(([name]) => name)).toContain('stages.criterion.boost')
  expect(keys.filter(([, { description }]) => !description).map(([name]) => name)).toEqual([])
})

it('every job key is in the reference', () => {
  const isListed = ([name]) =>
    pages.get('docs/reference/jobs.md').includes(`\n| \`${name.split('.').at(-1)}\``)
  expect(keys.filter((key) => !isListed(key))).toEqual([])
})
