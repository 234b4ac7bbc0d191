import { InputError, messageOf } from '../../schema/errors.ts'

/** Reads what we wrote ourselves, which only damage can make invalid. `subject` ends in "is" or "are". */
export function unlessDamaged<Value>(file: string, subject: string, read: () => Value): Value {
  try {
    return read()
  } catch (error) {
    const detail = messageOf(error).replace(/\s+/g, ' ').slice(0, 200)
    throw new InputError(`${subject} damaged (${detail}). Restore it from a copy.`, { file })
  }
}
