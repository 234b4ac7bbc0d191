import { z } from 'zod'
import type { PathKind } from '../engine/schema/job/fields.ts'
import type { KeyPath } from '../engine/schema/job/problems.ts'

export type { KeyPath }

/** A job while it is being written: any JSON object, valid or not. */
export const Draft = z.record(z.string(), z.json())
export type Draft = z.output<typeof Draft>
export type DraftValue = Draft[string]

/** The file that a draft was opened from or saved to. Its relative paths start there, and saving edits this text. */
export const DraftFile = z.strictObject({ path: z.string().min(1), text: z.string() })
export type DraftFile = z.output<typeof DraftFile>

export const WrittenJob = z.strictObject({ draft: Draft, file: DraftFile.optional() })
export type WrittenJob = z.output<typeof WrittenJob>

/** The part of JSON Schema that the job's schema turns into. */
export interface FieldSchema {
  readonly type?: string
  readonly description?: string
  readonly default?: DraftValue
  readonly const?: DraftValue
  readonly enum?: readonly (string | number)[]
  readonly path?: PathKind
  /** A list with a value for each epoch. */
  readonly schedule?: boolean
  readonly properties?: Readonly<Record<string, FieldSchema>>
  readonly required?: readonly string[]
  readonly items?: FieldSchema | false
  readonly oneOf?: readonly FieldSchema[]
}

export interface Recipe {
  readonly name: string
  readonly draft: Draft
}

export interface JobForm {
  readonly schema: FieldSchema
  readonly recipes: readonly Recipe[]
}

export interface DraftProblem {
  readonly path: KeyPath
  readonly message: string
}

export interface DraftReview {
  readonly problems: readonly DraftProblem[]
  /** Where each relative path leads, by its dotted key. */
  readonly places: Readonly<Record<string, string>>
  readonly yaml: string
}
