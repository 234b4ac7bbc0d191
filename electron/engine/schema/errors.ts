/** Where in a file something is wrong: a line (from 1) of a text file, or a byte offset of a binary one. */
export interface Place {
  readonly file: string
  readonly line?: number
  readonly offset?: number
}

function describePlace({ file, line, offset }: Place): string {
  if (line !== undefined) return `${file}:${line}`
  return offset === undefined ? file : `${file}, byte ${offset}`
}

/** A problem that the user can mend. The message says what is wrong and the way out; it is shown without a stack. */
export class InputError extends Error {
  override readonly name: string = 'InputError'

  constructor(message: string, place?: Place) {
    super(place ? `${describePlace(place)}: ${message}` : message)
  }
}

/** A file that is missing or may not be read, as against one whose content is wrong. It may well come back. */
export class UnreachableFileError extends InputError {
  readonly code = 'ERR_UNREACHABLE_FILE'
}

/** Goes by code, which an error keeps on its way out of the reader's thread. */
export function isUnreachableFile(error: unknown): error is UnreachableFileError {
  return error instanceof Error && 'code' in error && error.code === 'ERR_UNREACHABLE_FILE'
}

/**
 * Whether an error's message is all that a user needs: ours, the operating system's, or a device's.
 * Goes by name and code, since an error loses its class on the way out of a worker thread.
 */
export function isUserError(error: unknown): error is Error {
  if (!(error instanceof Error)) return false
  return error.name === 'InputError' || 'syscall' in error || ('code' in error && error.code === 'ERR_DEVICE')
}

const lacksOfRoom = new Map([
  ['ENOSPC', 'the disk is full'],
  ['EDQUOT', 'the disk quota is used up'],
  ['EFBIG', 'a file has reached the size limit'],
])

/** In words, if the error is the operating system's for want of room. */
export function whyNoRoom(error: unknown): string | undefined {
  if (!(error instanceof Error && 'syscall' in error && 'code' in error)) return undefined
  // Node has no name for a quota's error, whose number is 122 on Linux and 69 on macOS.
  const code = /^Unknown system error -(122|69)$/.test(String(error.code)) ? 'EDQUOT' : String(error.code)
  const lack = lacksOfRoom.get(code)
  return lack && `${lack} (${code})`
}

const writeFaults = new Map([
  ['EACCES', 'permission is denied'],
  ['EPERM', 'permission is denied, or another program has it open'],
  ['EROFS', 'the disk is read-only'],
  ['ENAMETOOLONG', 'the name is too long'],
  ['ENOTDIR', 'a part of its path is not a folder'],
  ['EEXIST', 'a part of its path is not a folder'],
  ['ENOENT', 'its folder is gone or cannot be made'],
])

/** The system's error in words, with the file that was meant, and still with its code. Other errors stay as they are. */
export function failedWrite(file: string, error: unknown): unknown {
  if (!(error instanceof Error && 'syscall' in error && 'code' in error)) return error
  const { syscall, code } = error
  const noRoom = whyNoRoom(error)
  const why = noRoom ?? `${writeFaults.get(String(code)) ?? 'the system refused'} (${String(code)})`
  const wayOut = noRoom ? 'Make room, or write elsewhere.' : 'Check the path, or write elsewhere.'
  return Object.assign(new InputError(`cannot be written: ${why}. ${wayOut}`, { file }), { syscall, code })
}

/** For a worker thread that ended before its work did. `cause` is what it threw, if anything. */
export function threadDeath(which: string, cause?: Error): InputError {
  const why =
    cause && 'code' in cause && cause.code === 'ERR_WORKER_OUT_OF_MEMORY'
      ? ': it ran out of memory. Allow more with NODE_OPTIONS=--max-old-space-size=MEGABYTES'
      : cause && `: ${messageOf(cause)}`
  const message = `The ${which} thread ended unexpectedly${why ?? ''}. A run can be resumed from its last checkpoint.`
  return Object.assign(new InputError(message), { cause })
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
