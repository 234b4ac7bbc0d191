import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { stringify as toYaml } from 'yaml'
import { packageVersion } from '../formats/io/installation.ts'
import { writeFileAtomically } from '../formats/io/write.ts'
import type { LogLengths } from '../schema/run/checkpoint.ts'
import type { Job } from '../schema/job/job.ts'
import {
  type EpochRecord,
  runFormatVersion,
  type RunManifest,
  type RunStatus,
  type StepRecord,
  type UtteranceRecord,
} from '../schema/run/run.ts'
import { keepTrainedCorrections } from './corrections/run-corrections.ts'
import { RunLock } from './lock.ts'
import { LogWriter } from './logs.ts'
import { removeLeftoversOfCreate, requireNoOtherRun, requireUnused } from './new-folder.ts'
import { isRunFolder, readManifest, readStatus, runFile } from './run-folder.ts'
import { writeFailure, writeStatus } from './status-file.ts'

type Remarks = Pick<RunStatus, 'notes' | 'warnings'>
export type StatusChange = Partial<Omit<RunStatus, 'session' | 'updatedAt' | keyof Remarks>>
export type StatusListener = (status: RunStatus) => void

/** Where training reports to. Of several parallel processes only the first writes; the others have `silentSink`. */
export interface RunSink {
  record(record: UtteranceRecord): void
  step(step: StepRecord): void
  epoch(epoch: EpochRecord): void
  /** Something that the user should know. Said once, however often it is given. */
  note(text: string): void
  /** A note that the user must not miss. */
  warn(text: string): void
  update(change: StatusChange): void
}

const ignore = (): void => {}
export const silentSink: RunSink = {
  record: ignore,
  step: ignore,
  epoch: ignore,
  note: ignore,
  warn: ignore,
  update: ignore,
}

export const emptyLogs: LogLengths = { records: 0, steps: 0, epochs: 0 }
/** Training waits while the status is replaced, so a slow disk is written to less often: for this share of the time. */
const publishing = { leastPauseMs: 200, mostPauseMs: 1000, share: 0.005 }
const mostNotes = 200

type OpenWriter = (keep: LogLengths, remarks: Remarks, listener?: StatusListener) => RunWriter

/** The only writer of a run folder, from `create` or `reopen` until `close`. */
export class RunWriter implements RunSink {
  private readonly records: LogWriter<UtteranceRecord>
  private readonly steps: LogWriter<StepRecord>
  private readonly epochs: LogWriter<EpochRecord>
  private status: RunStatus
  private publishAt = -Infinity
  private isClosed = false

  private constructor(
    readonly folder: string,
    private readonly lock: RunLock,
    keep: LogLengths,
    { notes, warnings }: Remarks,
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
      warnings,
    }
  }

  /** Training needs a folder that is empty or not there yet. Scores may go beside other files, and replace earlier scores. */
  static create(folder: string, job: Job, kind: RunManifest['kind'], listener?: StatusListener): RunWriter {
    if (kind === 'training') requireUnused(folder)
    else requireNoOtherRun(folder)
    fs.mkdirSync(folder, { recursive: true })
    return RunWriter.underLock(folder, (open) => {
      if (kind === 'training') {
        // A rival may have made a whole run between the first look and the lock.
        requireUnused(folder)
        removeLeftoversOfCreate(folder)
      }
      try {
        const writer = open(emptyLogs, { notes: [] }, listener)
        writeFileAtomically(runFile(folder, 'job'), toYaml(job, { aliasDuplicateObjects: false }))
        if (kind === 'training') for (const note of keepTrainedCorrections(folder, job)) writer.note(note)
        // Last, so that whoever sees a run.json finds everything else.
        const manifest: RunManifest = {
          formatVersion: runFormatVersion,
          latticework: packageVersion(),
          createdAt: new Date().toISOString(),
          kind,
        }
        writeFileAtomically(runFile(folder, 'manifest'), `${JSON.stringify(manifest, null, 2)}\n`)
        return writer
      } catch (error) {
        if (!isRunFolder(folder)) removeLeftoversOfCreate(folder)
        throw error
      }
    })
  }

  /** Takes a run over. `rewind` runs under the lock, and says how much of each log still holds. */
  static reopen(folder: string, rewind: () => LogLengths, listener?: StatusListener): RunWriter {
    readManifest(folder)
    return RunWriter.underLock(folder, (open) =>
      open(rewind(), attempt(() => readStatus(folder)) ?? { notes: [] }, listener),
    )
  }

  /** If `work` throws, nothing is left open or locked. */
  private static underLock(folder: string, work: (open: OpenWriter) => RunWriter): RunWriter {
    const lock = new RunLock(folder)
    let writer: RunWriter | undefined
    try {
      return work((...settings) => {
        writer = new RunWriter(folder, lock, ...settings)
        writer.writeStatus()
        return writer
      })
    } catch (error) {
      if (writer) writer.release()
      else lock.release()
      throw error
    }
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

  warn(text: string): void {
    this.note(text)
    this.status = { ...this.status, warnings: [...new Set(this.status.warnings).add(text)] }
  }

  update(change: StatusChange): void {
    const { state, activity } = this.status
    this.status = { ...this.status, ...change }
    const isNews = this.status.state !== state || this.status.activity !== activity
    if (isNews || performance.now() >= this.publishAt) this.publish()
  }

  /** Puts the logs on disk, for a checkpoint to refer to. */
  sync(): LogLengths {
    this.lock.renew()
    return { records: this.records.sync(), steps: this.steps.sync(), epochs: this.epochs.sync() }
  }

  /** If this throws, the run is still open, and is for `fail` to close. */
  close(last: StatusChange): void {
    if (this.isClosed) return
    this.status = { ...this.status, framesPerSecond: undefined, secondsLeft: undefined, ...last }
    this.publish()
    this.release()
  }

  /** Closes the run as failed. Never throws: on a full disk much of this fails too, and the first error is the one to show. */
  fail(error: string): void {
    if (this.isClosed) return
    const isOurs = attempt(() => !this.lock.isTakenOver)
    if (isOurs) {
      for (const log of this.logs) attempt(() => log.flush())
      this.status = writeFailure(this.folder, this.status, error)
      attempt(() => this.listener?.(this.status))
    }
    attempt(() => this.release())
  }

  private get logs(): Pick<LogWriter<unknown>, 'flush' | 'close'>[] {
    return [this.records, this.steps, this.epochs]
  }

  private release(): void {
    this.isClosed = true
    try {
      for (const log of this.logs) log.close()
    } finally {
      this.lock.release()
    }
  }

  private publish(): void {
    const start = performance.now()
    this.lock.renew()
    for (const log of this.logs) log.flush()
    this.writeStatus()
    const { leastPauseMs, mostPauseMs, share } = publishing
    const end = performance.now()
    this.publishAt = end + Math.min(Math.max((end - start) / share, leastPauseMs), mostPauseMs)
    this.listener?.(this.status)
  }

  private writeStatus(): void {
    this.status = { ...this.status, updatedAt: new Date().toISOString() }
    writeStatus(this.folder, this.status)
  }
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
