// One writer to a run folder. A file holds the lock, since advisory locks are unreliable on cluster file systems.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import { InputError } from '../schema/errors.ts'

const Writer = z.object({ host: z.string(), pid: z.int(), started: z.string() })
type Writer = z.output<typeof Writer>

/** A writer on another machine counts as dead when it has not touched its lock for this long. */
const silenceMs = 120_000
/** A lock is empty between being made and being written. */
const emptyLockMs = 500

const lockFile = (folder: string): string => path.join(folder, 'writer.lock')

/** Tells a process from a later one with the same id, where the system says. Undefined if it is not running. */
function startOf(pid: number): string | undefined {
  try {
    if (process.platform === 'linux') {
      const fields = fs
        .readFileSync(`/proc/${pid}/stat`, 'latin1')
        .replace(/^.*\) /s, '')
        .split(' ')
      return fields[0] === 'Z' ? undefined : fields[19]
    }
    process.kill(pid, 0)
    return ''
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM' ? '' : undefined
  }
}

/** Who is writing the run, in words; undefined if nobody is. */
export function liveWriterOf(folder: string): string | undefined {
  const stat = fs.statSync(lockFile(folder), { throwIfNoEntry: false })
  if (!stat) return undefined
  const ageMs = Date.now() - stat.mtimeMs
  let writer: Writer
  try {
    writer = Writer.parse(JSON.parse(fs.readFileSync(lockFile(folder), 'utf8')))
  } catch {
    return ageMs < emptyLockMs && fs.existsSync(lockFile(folder))
      ? 'a process that is just starting'
      : undefined
  }
  const isAlive = writer.host === os.hostname() ? startOf(writer.pid) === writer.started : ageMs < silenceMs
  return isAlive ? `process ${writer.pid} on ${writer.host}` : undefined
}

export class RunLock {
  private readonly file: string

  constructor(folder: string) {
    this.file = lockFile(folder)
    const taken = (writer: string): InputError =>
      new InputError(`${writer} is writing this run. Stop it first, or use another folder.`, { file: folder })
    const stale = fs.statSync(this.file, { throwIfNoEntry: false })
    const writer = liveWriterOf(folder)
    if (writer) throw taken(writer)
    // Only the very file that was judged dead, and not one that a rival has made since.
    if (stale && fs.statSync(this.file, { throwIfNoEntry: false })?.mtimeMs === stale.mtimeMs) this.release()
    const self: Writer = { host: os.hostname(), pid: process.pid, started: startOf(process.pid) ?? '' }
    try {
      fs.writeFileSync(this.file, JSON.stringify(self), { flag: 'wx' })
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === 'EEXIST' ? taken('another process') : error
    }
  }

  /** Shows other machines that the writer lives. */
  touch(): void {
    fs.utimesSync(this.file, new Date(), new Date())
  }

  release(): void {
    fs.rmSync(this.file, { force: true })
  }
}

/** For the owner of a worker thread that died while writing: its lock names this process, which lives on. */
export function releaseLockOfDeadThread(folder: string): void {
  if (liveWriterOf(folder) === `process ${process.pid} on ${os.hostname()}`)
    fs.rmSync(lockFile(folder), { force: true })
}
