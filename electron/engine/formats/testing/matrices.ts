import { InputError } from '../../schema/errors.ts'
import { openMatrices } from '../matrix-files.ts'

/** Like `openMatrices`, but any unreadable entry is an error. */
export function requireMatrices(file) {
  const { entries, unreadable } = openMatrices(file)
  if (unreadable.length > 0) throw new InputError(unreadable[0].reason)
  return entries
}
