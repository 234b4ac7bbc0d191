import { z } from 'zod'
import { InputError } from './errors.ts'

/** Fills in defaults and checks settings that a library user has written by hand. */
export function parseSettings<Schema extends z.ZodType>(
  name: string,
  schema: Schema,
  input: unknown,
): z.output<Schema> {
  const parsed = schema.safeParse(input)
  if (parsed.success) return parsed.data
  throw new InputError(`The ${name} settings are wrong:\n${z.prettifyError(parsed.error)}`)
}
