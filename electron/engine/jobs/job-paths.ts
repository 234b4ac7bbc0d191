import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import { withForwardSlashes } from '../formats/io/paths.ts'
import type { PathKind } from '../schema/job/fields.ts'
import type { KeyPath } from '../schema/job/problems.ts'
import { Job } from '../schema/job/job.ts'

type PathVisitor = (written: string, kind: PathKind, key: KeyPath) => string

/** The schema of a list's item or of a mapping's key, in whichever variant has it. */
function childOf(schema: z.core.$ZodType | undefined, key: string | number): z.core.$ZodType | undefined {
  if (schema instanceof z.ZodArray) return schema.element
  if (schema instanceof z.ZodUnion) return schema.options.map((option) => childOf(option, key)).find(Boolean)
  const shape: z.core.$ZodShape = schema instanceof z.ZodObject ? schema.shape : {}
  return Object.hasOwn(shape, key) ? shape[key] : undefined
}

function mapPaths(
  schema: z.core.$ZodType | undefined,
  value: unknown,
  visit: PathVisitor,
  key: KeyPath,
): unknown {
  if (!schema) return value
  const kind = z.globalRegistry.get(schema)?.path as PathKind | undefined
  if (kind && typeof value === 'string') return visit(value, kind, key)
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return mapPaths(schema.unwrap(), value, visit, key)
  if (typeof value !== 'object' || value === null) return value
  const mapped = (item: unknown, step: string | number): unknown =>
    mapPaths(childOf(schema, step), item, visit, [...key, step])
  return Array.isArray(value)
    ? value.map(mapped)
    : Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapped(item, name)]))
}

/** Rewrites each path of a job, or of a draft as far as its shape follows the schema. */
export function mapJobPaths<Shape>(job: Shape, visit: PathVisitor): Shape {
  return mapPaths(Job, job, visit, []) as Shape
}

/** A wildcard counts as being there if its folder is. */
const isThere = (file: string): boolean => fs.existsSync(file.includes('*') ? path.dirname(file) : file)

/**
 * A job's path, made absolute. A relative one starts at the first of `folders` that has it, or else at the first of all.
 * `...` always stands for the job's folder.
 */
export function resolveJobPath(
  written: string,
  jobFolder = process.cwd(),
  folders: readonly string[] = [jobFolder, '.'],
): string {
  if (written === '') return written
  const expanded = written.replace(/^(~|\.\.\.)(?=$|[/\\])/, (mark) =>
    mark === '~' ? os.homedir() : path.resolve(jobFolder),
  )
  const candidates = folders.flatMap((folder) =>
    [expanded, withForwardSlashes(expanded)].map((form) => path.resolve(folder, form)),
  )
  return candidates.find(isThere) ?? candidates[0]
}

export function resolveJobPaths<Shape>(job: Shape, jobFolder?: string, folders?: readonly string[]): Shape {
  return mapJobPaths(job, (written) => resolveJobPath(written, jobFolder, folders))
}

/** The job as it must read in the folder `to` for its paths to mean what they did in `from`. Relative ones stay relative. */
export function withPathsFrom<Shape>(job: Shape, from: string | undefined, to: string): Shape {
  return mapJobPaths(job, (written) => {
    const meant = resolveJobPath(written, from)
    const isSame = resolveJobPath(written, to, from === to ? undefined : [to]) === meant
    return isSame ? written : withForwardSlashes(path.relative(to, meant) || '.')
  })
}
