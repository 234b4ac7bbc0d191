import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { stringify as toYaml } from 'yaml'
import { packageVersion } from '../backend/installation.ts'
import { writeFileAtomically } from '../formats/io/write.ts'
import type { LogLengths } from '../schema/checkpoint.ts'
import { InputError } from '../schema/errors.ts'
import type { Job } from '../schema/job.ts'
import {
  type EpochRecord,
  runFormatVersion,
  type RunManifest,
  type RunStatus,
  type StepRecord,
  type UtteranceRecord,
} from '../schema/run.ts'
import { RunLock } from './lock.ts'
import { LogWriter } from './logs.ts'
import { isRunFolder, readManifest, readStatus, runFile } from './run-folder.ts'

export type StatusChange = Partial<Omit<RunStatus, 'session' | 'updatedAt' | 'notes'>>
export type StatusListener = (status: RunStatus) => void

/** Where training reports to. Of several parallel processes only the first writes; the others have `silentSink`. */
export interface RunSink {
  record(record: UtteranceRecord): void
  step(step: StepRecord): void
  epoch(epoch: EpochRecord): void
  /** Something that the user should know. Said once, however often it is given. */
  note(text: string): void
  update(change: StatusChange): void
}

const ignore = (): void => {}
export const silentSink: RunSink = {
  record: ignore,
  step: ignore,
  epoch: ignore,
  note: ignore,
  update: ignore,
}

export const emptyLogs: LogLengths = { records: 0, steps: 0, epochs: 0 }
const publishEveryMs = 200
const mostNotes = 200

/** The only writer of a run folder, from `create` or `reopen` until `close`. */
export class RunWriter implements RunSink {
  private readonly records: LogWriter<UtteranceRecord>
  private readonly steps: LogWriter<StepRecord>
  private readonly epochs: LogWriter<EpochRecord>
  private status: RunStatus
  private publishedAt = 0
  private isClosed = false

  private constructor(
    readonly folder: string,
    private readonly lock: RunLock,
    keep: LogLengths,
    notes: string[],
    private readonly listener?: StatusListener,
  ) {
    this.records = new LogWriter(runFile(folder, 'records'), keep.records)
    this.steps = new LogWriter(runFile(folder, 'steps'), keep.steps)
    this.epochs = new LogWriter(runFile(folder, 'epochs'), keep.epochs)
    this.status = {
      state: 'running',
      session: randomUUID(),
      updatedAt: '',
      activity: 'Starting',
      step: 0,
      activityProgress: 0,
      progress: 0,
      notes,
    }
  }

  /** Training needs a folder that is empty or not there yet. Scores may go beside other files, and replace earlier scores. */
  static create(folder: string, job: Job, kind: RunManifest['kind'], listener?: StatusListener): RunWriter {
    if (kind === 'training') requireUnused(folder)
    else requireNoOtherRun(folder)
    fs.mkdirSync(folder, { recursive: true })
    return withLock(folder, (lock) => {
      const writer = new RunWriter(folder, lock, emptyLogs, [], listener)
      writer.writeStatus()
      writeFileAtomically(runFile(folder, 'job'), toYaml(job, { aliasDuplicateObjects: false }))
      // Last, so that whoever sees a run.json finds everything else.
      const manifest: RunManifest = {
        formatVersion: runFormatVersion,
        latticework: packageVersion(),
        createdAt: new Date().toISOString(),
        kind,
      }
      writeFileAtomically(runFile(folder, 'manifest'), `${JSON.stringify(manifest, null, 2)}\n`)
      return writer
    })
  }

  /** Takes a run over. `rewind` runs under the lock, and says how much of each log still holds. */
  static reopen(folder: string, rewind: () => LogLengths, listener?: StatusListener): RunWriter {
    readManifest(folder)
    return withLock(folder, (lock) => new RunWriter(folder, lock, rewind(), earlierNotes(folder), listener))
  }

  record(record: UtteranceRecord): void {
    // The long path goes last, where an index can stop reading the line.
    if (record.status === 'scored' && record.path) {
      const { path, ...head } = record
      this.records.append({ ...head, path })
    } else {
      this.records.append(record)
    }
  }

  step(step: StepRecord): void {
    this.steps.append(step)
  }

  epoch(epoch: EpochRecord): void {
    this.epochs.append(epoch)
    this.publish()
  }

  note(text: string): void {
    const { notes } = this.status
    if (notes.length < mostNotes && !notes.includes(text))
      this.status = { ...this.status, notes: [...notes, text] }
  }

  update(change: StatusChange): void {
    const { state, activity } = this.status
    this.status = { ...this.status, ...change }
    const isNews = this.status.state !== state || this.status.activity !== activity
    if (isNews || performance.now() - this.publishedAt >= publishEveryMs) this.publish()
  }

  /** Puts the logs on disk, for a checkpoint to refer to. */
  sync(): LogLengths {
    return { records: this.records.sync(), steps: this.steps.sync(), epochs: this.epochs.sync() }
  }

  close(last: StatusChange): void {
    if (this.isClosed) return
    this.isClosed = true
    try {
      this.status = { ...this.status, framesPerSecond: undefined, secondsLeft: undefined, ...last }
      this.publish()
    } finally {
      for (const log of [this.records, this.steps, this.epochs]) log.close()
      this.lock.release()
    }
  }

  /** Closes the run as failed. Never throws: on a full disk this fails too, and the first error is the one to show. */
  fail(error: string): void {
    try {
      this.close({ state: 'failed', activity: 'Failed', error })
    } catch {
      // With its lock gone, the run reads as interrupted.
    }
  }

  private publish(): void {
    this.publishedAt = performance.now()
    for (const log of [this.records, this.steps, this.epochs]) log.flush()
    this.writeStatus()
    this.lock.touch()
    this.listener?.(this.status)
  }

  /** Not synced to disk: that would stall training, and a status lost with the power misleads nobody. */
  private writeStatus(): void {
    this.status = { ...this.status, updatedAt: new Date().toISOString() }
    const file = runFile(this.folder, 'status')
    fs.writeFileSync(`${file}.tmp`, JSON.stringify(this.status))
    fs.renameSync(`${file}.tmp`, file)
  }
}

function withLock(folder: string, open: (lock: RunLock) => RunWriter): RunWriter {
  const lock = new RunLock(folder)
  try {
    const writer = open(lock)
    writer.update({})
    return writer
  } catch (error) {
    lock.release()
    throw error
  }
}

function earlierNotes(folder: string): string[] {
  try {
    return readStatus(folder).notes
  } catch {
    return []
  }
}

/** What `create` leaves when it is killed before it has written run.json. */
const leftoverOfCreate =
  /^(writer\.lock|(records|steps|epochs)\.jsonl|status\.json|job\.yaml|run\.json)(\..*tmp)?$/

function requireUnused(folder: string): void {
  if (!fs.existsSync(folder)) return
  if (isRunFolder(folder)) {
    throw new InputError('already holds a run. Resume it (--resume), or choose another folder.', {
      file: folder,
    })
  }
  const names = fs.readdirSync(folder)
  const isAbandoned = names.includes('writer.lock') && names.every((name) => leftoverOfCreate.test(name))
  if (names.length > 0 && !isAbandoned)
    throw new InputError('is not empty. Choose a new folder for the run.', { file: folder })
}

function requireNoOtherRun(folder: string): void {
  const isTaken = isRunFolder(folder)
    ? readManifest(folder).kind !== 'scores'
    : fs.existsSync(runFile(folder, 'job'))
  if (isTaken)
    throw new InputError(
      'holds a training run or a job.yaml, which would be overwritten. Choose another folder.',
      { file: folder },
    )
}
