import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { format, resolveConfig } from 'prettier'
import { z } from 'zod'
import { root } from '../setup/shell.js'
import { commandReference } from './commands.js'
import { jobReference } from './jobs.js'

/** @param {string} module */
const importBuilt = (module) => import(pathToFileURL(path.join(root, 'dist/electron', module)).href)

/** The text of each generated page, by its path in the repository. Reads the built engine. */
export async function generatedPages() {
  const { Job } = await importBuilt('engine/schema/job/job.js')
  const { programFor } = await importBuilt('cli/program.js')
  const pages = new Map([
    [
      'docs/reference/jobs.md',
      jobReference(JSON.parse(JSON.stringify(z.toJSONSchema(Job, { io: 'input' })))),
    ],
    ['docs/reference/commands.md', commandReference(await programFor())],
  ])
  for (const [file, text] of pages) {
    const filepath = path.join(root, file)
    pages.set(file, await format(text, { ...(await resolveConfig(filepath)), filepath }))
  }
  return pages
}
