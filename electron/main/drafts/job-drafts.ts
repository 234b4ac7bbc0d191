// Jobs as the form holds them: perhaps incomplete, and never filled in with defaults.
import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { isFile, isFolder } from '../../engine/formats/io/paths.ts'
import { readText } from '../../engine/formats/io/text.ts'
import { writeFileAtomically } from '../../engine/formats/io/write.ts'
import { mapJobPaths, resolveJobPath, resolveJobPaths, withPathsFrom } from '../../engine/jobs/job-paths.ts'
import { readJobFile, recipeNames, resolveJob } from '../../engine/jobs/load-job.ts'
import { InputError } from '../../engine/schema/errors.ts'
import type { PathKind } from '../../engine/schema/job/fields.ts'
import { checkJob } from '../../engine/schema/job/problems.ts'
import { Job } from '../../engine/schema/job/job.ts'
import {
  Draft,
  type DraftProblem,
  type DraftReview,
  type FieldSchema,
  type JobForm,
  type WrittenJob,
} from '../../protocol/job-form.ts'
import { editedYaml, yamlOf } from './yaml-edits.ts'

const folderOf = ({ file }: WrittenJob): string | undefined => file && path.dirname(file.path)
const textOf = ({ draft, file }: WrittenJob): string => (file ? editedYaml(file.text, draft) : yamlOf(draft))

/** Reads a YAML job or a recipe. */
export function openDraft(source: string): WrittenJob {
  const { file, input } = readJobFile(source)
  const draft = Draft.safeParse(input).data
  if (!draft) throw new InputError('is not a job: expected keys such as "corpus" and "stages".', { file })
  return { draft, file: { path: path.resolve(file), text: readText(file) } }
}

export function saveDraft(job: WrittenJob, file: string): WrittenJob {
  const draft = withPathsFrom(job.draft, folderOf(job), path.dirname(file))
  const text = textOf({ ...job, draft })
  writeFileAtomically(file, text)
  return { draft, file: { path: file, text } }
}

export function jobOfDraft(job: WrittenJob): Job {
  return resolveJob(resolveJobPaths(job.draft, folderOf(job)))
}

export function describeForm(): JobForm {
  const recipes = recipeNames().map((name) => {
    const recipe = openDraft(name)
    return { name, draft: resolveJobPaths(recipe.draft, folderOf(recipe)) }
  })
  // Through JSON, which drops the functions that zod attaches.
  return { schema: JSON.parse(JSON.stringify(z.toJSONSchema(Job, { io: 'input' }))) as FieldSchema, recipes }
}

function pathProblem(found: string, kind: PathKind): string | undefined {
  // Lattices may be named by a wildcard.
  if (!fs.existsSync(found) && !found.includes('*')) return `There is no such ${kind.replaceAll('-', ' ')}`
  if (kind === 'file' && isFolder(found)) return 'This is a folder; choose a file'
  return kind === 'folder' && isFile(found) ? 'This is a file; choose a folder' : undefined
}

export function reviewDraft(job: WrittenJob): DraftReview {
  const problems: DraftProblem[] = [...checkJob(job.draft).problems]
  const places: Record<string, string> = {}
  mapJobPaths(job.draft, (written, kind, key) => {
    const found = resolveJobPath(written, folderOf(job))
    const message = written && pathProblem(found, kind)
    const isAbsolute = path.isAbsolute(written)
    if (message) problems.push({ path: key, message: isAbsolute ? message : `${message}: ${found}` })
    if (!isAbsolute) places[key.join('.')] = found
    return written
  })
  return { problems, places, yaml: textOf(job) }
}
