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
  private readonly self = JSON.stringify({
    host: os.hostname(),
    pid: process.pid,
    started: startOf(process.pid) ?? '',
  } satisfies Writer)
  private readonly file: string
  private readonly descriptor: number

  constructor(private readonly folder: string) {
    this.file = lockFile(folder)
    const taken = (writer: string): InputError =>
      new InputError(`${writer} is writing this run. Stop it first, or use another folder.`, { file: folder })
    const stale = fs.statSync(this.file, { throwIfNoEntry: false })
    const writer = liveWriterOf(folder)
    if (writer) throw taken(writer)
    // Only the very file that was judged dead, and not one that a rival has made since.
    if (stale && fs.statSync(this.file, { throwIfNoEntry: false })?.mtimeMs === stale.mtimeMs) this.remove()
    try {
      this.descriptor = fs.openSync(this.file, 'wx')
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === 'EEXIST' ? taken('another process') : error
    }
    try {
      fs.writeFileSync(this.descriptor, this.self)
      // Other machines of a network file system would see an empty lock otherwise.
      fs.fsyncSync(this.descriptor)
    } catch (error) {
      fs.closeSync(this.descriptor)
      this.remove()
      throw error
    }
  }

  /** A writer that was silent for long, as when its machine slept, may find that another has taken the run. */
  get isTakenOver(): boolean {
    return (this.content() ?? this.self) !== this.self
  }

  /** Shows other machines that the writer lives. Throws if it may write no more. */
  renew(): void {
    const content = this.content()
    if (content === this.self) return fs.utimesSync(this.file, new Date(), new Date())
    throw new InputError(
      content === undefined
        ? 'the run folder, or its writer.lock, was moved or removed during the job. Resume the run where it now is.'
        : `${liveWriterOf(this.folder) ?? 'another process'} has taken this run over, so this job has ended.`,
      { file: this.folder },
    )
  }

  release(): void {
    const content = this.content()
    try {
      // If the folder was moved, the lock went with it, and would block the run while this process lives.
      if (content === undefined) {
        fs.ftruncateSync(this.descriptor)
        fs.futimesSync(this.descriptor, 0, 0)
      }
    } finally {
      fs.closeSync(this.descriptor)
    }
    if (content === this.self) this.remove()
  }

  private content(): string | undefined {
    return fs.existsSync(this.file) ? fs.readFileSync(this.file, 'utf8') : undefined
  }

  private remove(): void {
    fs.rmSync(this.file, { force: true })
  }
}

const isHeldHere = (folder: string): boolean =>
  liveWriterOf(folder) === `process ${process.pid} on ${os.hostname()}`

/**
 * For the owner of a worker thread that writes a run: renews its lock through work that reports nothing for minutes,
 * such as reading a large corpus. Returns the way to stop.
 */
export function keepLockFresh(folder: string): () => void {
  const timer = setInterval(() => {
    try {
      if (isHeldHere(folder)) fs.utimesSync(lockFile(folder), new Date(), new Date())
    } catch {
      // The writer finds out for itself.
    }
  }, silenceMs / 8)
  return () => clearInterval(timer)
}

/** For the owner of a worker thread that died while writing: its lock names this process, which lives on. */
export function releaseLockOfDeadThread(folder: string, lastWrite: () => void): void {
  if (!isHeldHere(folder)) return
  try {
    lastWrite()
  } finally {
    fs.rmSync(lockFile(folder), { force: true })
  }
}
