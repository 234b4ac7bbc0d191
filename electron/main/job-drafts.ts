// Jobs as the form holds them: perhaps incomplete, and never filled in with defaults.
import fs from 'node:fs'
import path from 'node:path'
import { Document, isMap, visit } from 'yaml'
import { z } from 'zod'
import { isFile, isFolder } from '../engine/formats/io/paths.ts'
import { mapJobPaths, resolveJobPath, resolveJobPaths } from '../engine/jobs/job-paths.ts'
import { readJobFile, recipeNames } from '../engine/jobs/load-job.ts'
import { InputError } from '../engine/schema/errors.ts'
import type { PathKind } from '../engine/schema/job/fields.ts'
import { checkJob } from '../engine/schema/job/problems.ts'
import { Job } from '../engine/schema/job/job.ts'
import {
  Draft,
  type DraftProblem,
  type DraftReview,
  type FieldSchema,
  type JobForm,
} from '../protocol/job-form.ts'

const corpusKeys = {
  recordings: ['train', 'dev', 'lexicon', 'lm'],
  features: ['features', 'labels', 'states', 'tying', 'transitions', 'lattices'],
}

/** Reads a YAML job or a recipe. Its paths become absolute, since the form no longer knows where it came from. */
export function readDraft(source: string): Draft {
  const { file, input } = readJobFile(source)
  const draft = Draft.safeParse(input).data
  if (!draft) throw new InputError('is not a job: expected keys such as "corpus" and "stages".', { file })
  return resolveJobPaths(draft, path.dirname(file))
}

export function describeForm(): JobForm {
  const recipes = recipeNames().map((name) => ({
    name,
    draft: readDraft(name),
    corpusKeys: name === 'htk-mmi' ? corpusKeys.features : corpusKeys.recordings,
  }))
  // Through JSON, which drops the functions that zod attaches.
  return { schema: JSON.parse(JSON.stringify(z.toJSONSchema(Job, { io: 'input' }))) as FieldSchema, recipes }
}

function pathProblem(written: string, kind: PathKind): string | undefined {
  const found = resolveJobPath(written)
  // Lattices may be named by a wildcard.
  if (!fs.existsSync(found) && !found.includes('*')) return `There is no such ${kind.replaceAll('-', ' ')}`
  if (kind === 'file' && isFolder(found)) return 'This is a folder; choose a file'
  return kind === 'folder' && isFile(found) ? 'This is a file; choose a folder' : undefined
}

export function yamlOf(draft: Draft): string {
  const document = new Document(draft, { aliasDuplicateObjects: false })
  // A list of numbers stays on one line.
  visit(document, { Seq: (_, list) => void (list.flow = !list.items.some(isMap)) })
  return document.toString({ lineWidth: 0, flowCollectionPadding: false })
}

export function reviewDraft(draft: Draft): DraftReview {
  const problems: DraftProblem[] = [...checkJob(draft).problems]
  mapJobPaths(draft, (written, kind, key) => {
    const message = pathProblem(written, kind)
    if (message) problems.push({ path: key, message })
    return written
  })
  return { problems, yaml: yamlOf(draft) }
}
