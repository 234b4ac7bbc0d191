// Why a job ended badly: in words for its user, and as plain data for another thread or process.
import { InputError, isUnreachableFile, isUserError, messageOf, whyNoRoom } from '../schema/errors.ts'
import { listCheckpoints } from './run-folder.ts'

export interface Failure {
  readonly message: string
  /** Absent when the message is all that the user needs. */
  readonly stack?: string
  /** Every one of the parallel processes has been told, so the first can speak for all. */
  readonly isShared?: boolean
}

export function isSharedFailure(error: unknown): boolean {
  return error instanceof Error && 'isShared' in error && error.isShared === true
}

export function failureOf(error: unknown): Failure {
  const stack = isUserError(error) || !(error instanceof Error) ? undefined : error.stack
  return { message: messageOf(error), stack, isShared: isSharedFailure(error) }
}

export function errorOf({ message, stack, isShared }: Failure): Error {
  const error = stack ? Object.assign(new Error(message), { stack }) : new InputError(message)
  return isShared ? Object.assign(error, { isShared }) : error
}

/** Puts the operating system's errors in terms of the run in `folder`, with the way out. Others pass unchanged. */
export function explained(error: unknown, folder: string): unknown {
  if (!(error instanceof Error)) return error
  const { code, path: file } = error as NodeJS.ErrnoException
  const saying = (message: string, file?: string): Error =>
    Object.assign(new InputError(message, file === undefined ? file : { file }), { code, cause: error })
  const noRoom = whyNoRoom(error)
  if (noRoom) return saying(`cannot be written: ${noRoom}. Make room, then resume the run.`, folder)
  const hasTrained = (): boolean => listCheckpoints(folder).length > 0
  if (isUnreachableFile(error) && hasTrained())
    return saying(`${error.message} Once it is back, resume the run.`)
  if (code === 'ENOENT' && file !== undefined && hasTrained())
    return saying('no such file or folder. Once it is back, resume the run.', file)
  return error
}
