// The guard under every write that a user aims: an input is never replaced, and a file that we did not write only
// by force. Commands and the window's exports run inside `guardOutputs`; `AtomicFile` and `openSource` report here.
import { AsyncLocalStorage } from 'node:async_hooks'
import fs from 'node:fs'
import path from 'node:path'
import { InputError } from '../../schema/errors.ts'
import { Ledger } from './ledger.ts'
import { finalNameOf } from './temporary.ts'

export interface GuardSettings {
  /** Also replace files that we did not write. */
  readonly force?: boolean
}

interface Guard {
  readonly settings: GuardSettings
  /** By `inodeOf`, so that a link or another spelling of the path is the same file. */
  readonly inputs: Set<string>
  readonly outputs: Set<string>
  readonly ledger: Ledger
  /** By folder, the names of the temporary files that lay there at the first look. */
  readonly temporaries: Map<string, string[]>
}

const guards = new AsyncLocalStorage<Guard | undefined>()

const inodeOf = ({ dev, ino }: fs.BigIntStats): string => `${dev}:${ino}`

function statusOf(file: string): fs.BigIntStats | undefined {
  return fs.existsSync(file) ? fs.statSync(file, { bigint: true }) : undefined
}

/** Guards the writes of `work` in this thread, also those after an `await`. */
export function guardOutputs<Result>(settings: GuardSettings, work: () => Result): Result {
  return guards.run(
    { settings, inputs: new Set(), outputs: new Set(), ledger: new Ledger(), temporaries: new Map() },
    work,
  )
}

/** For files that are ours to manage: the run folder, caches and temporary files. */
export function unguarded<Result>(work: () => Result): Result {
  return guards.run(undefined, work)
}

/**
 * Opening a file protects it. Name here those that are opened after writing has begun, or in another thread.
 * A folder protects all that is in it, but for our earlier outputs.
 */
export function protectInputs(files: Iterable<string>): void {
  const guard = guards.getStore()
  if (!guard) return
  for (const file of files) {
    const status = statusOf(file)
    if (status) guard.inputs.add(inodeOf(status))
  }
}

function liesAmongInputs(file: string, guard: Guard): boolean {
  const folder = fs.realpathSync(path.dirname(file))
  if (guard.inputs.has(inodeOf(fs.statSync(folder, { bigint: true })))) return true
  return folder !== path.dirname(folder) && liesAmongInputs(folder, guard)
}

/** Refuses unless each may be written. Every write does this; do it first to fail before any work or output. */
export function checkOutputs(files: Iterable<string>): void {
  const guard = guards.getStore()
  for (const file of files) {
    const status = statusOf(file)
    if (!status) continue
    if (status.isDirectory()) throw new InputError('is a folder. Name a file to write.', { file })
    if (!status.isFile()) throw new InputError('is a pipe or device. Name a file to write.', { file })
    if (!guard || guard.outputs.has(inodeOf(status))) continue
    const isOurs = guard.ledger.holds(file, status)
    if (guard.inputs.has(inodeOf(status)) || (!isOurs && liesAmongInputs(file, guard))) {
      throw new InputError('is one of the inputs, which are never replaced. Choose another output.', { file })
    }
    if (!guard.settings.force && status.size > 0 && !isOurs) {
      throw new InputError(
        'exists, and Latticework did not write it as it is. Choose another output, or replace it with --force.',
        { file },
      )
    }
  }
}

/** Lets later commands replace `file`, for as long as nobody else changes it. `written` is to become it. */
export function noteOutput(file: string, written = file): void {
  const guard = guards.getStore()
  const status = guard && statusOf(written)
  if (!status) return
  guard.outputs.add(inodeOf(status))
  guard.ledger.add(file, status)
}

/** The unfinished copies of `file` that killed commands left. A run folder clears its own when it resumes. */
export function leftoversOf(file: string): string[] {
  const guard = guards.getStore()
  if (!guard) return []
  const folder = path.dirname(file)
  const names = guard.temporaries.get(folder) ?? fs.readdirSync(folder).filter(finalNameOf)
  guard.temporaries.set(folder, names)
  return names
    .filter((name) => finalNameOf(name) === path.basename(file))
    .map((name) => path.join(folder, name))
    .filter((leftover) => {
      const status = statusOf(leftover)
      return status && !guard.inputs.has(inodeOf(status))
    })
}
