import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import { withForwardSlashes } from '../formats/io/paths.ts'
import { Job } from '../schema/job.ts'

/** Rewrites each value that its schema marks as a path. `value` has been parsed by `schema`. */
function mapPaths(schema: z.core.$ZodType, value: unknown, map: (path: string) => string): unknown {
  if (typeof value === 'string' && z.globalRegistry.get(schema)?.path) return map(value)
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return mapPaths(schema.unwrap(), value, map)
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.map((item) => mapPaths(schema.element, item, map))
  if (schema instanceof z.ZodUnion) {
    const option = schema.options.find((each) => z.safeParse(each, value).success)
    return option ? mapPaths(option, value, map) : value
  }
  if (schema instanceof z.ZodObject && typeof value === 'object' && value !== null) {
    const shape = schema.shape as Record<string, z.core.$ZodType>
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, mapPaths(shape[key], item, map)]),
    )
  }
  return value
}

/**
 * A job's path, made absolute. A relative one starts at the working folder or, if it exists only there, at the job's own
 * folder; `...` always stands for the latter.
 */
export function resolveJobPath(written: string, jobFolder = process.cwd()): string {
  const expanded = written.replace(/^(~|\.\.\.)(?=$|[/\\])/, (mark) =>
    mark === '~' ? os.homedir() : path.resolve(jobFolder),
  )
  const candidates = ['.', jobFolder].flatMap((folder) =>
    [expanded, withForwardSlashes(expanded)].map((form) => path.resolve(folder, form)),
  )
  return candidates.find((candidate) => fs.existsSync(candidate)) ?? candidates[0]
}

export function resolveJobPaths(job: Job, jobFolder?: string): Job {
  return mapPaths(Job, job, (written) => resolveJobPath(written, jobFolder)) as Job
}
