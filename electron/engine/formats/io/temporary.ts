// A file is written under a temporary name beside it, and renamed when it is whole.
import { randomBytes } from 'node:crypto'

export function temporaryNameFor(file: string): string {
  return `${file}.${randomBytes(4).toString('hex')}.tmp`
}

/** The name that a temporary file was to get, or undefined for any other file. */
export function finalNameOf(name: string): string | undefined {
  return /^(.*)\.[0-9a-f]{8}\.tmp$/s.exec(name)?.[1]
}
