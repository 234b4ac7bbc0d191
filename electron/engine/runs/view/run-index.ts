import { GrowingColumns } from '../../schema/view/columns.ts'
import { InputError } from '../../schema/errors.ts'
import type { Scored, Skipped } from '../../schema/outcome.ts'
import { EpochRecord, type StepRecord, UtteranceRecord } from '../../schema/run/run.ts'
import { recordColumnNames, stepColumnNames } from '../../schema/view/view.ts'
import { runFile } from '../run-folder.ts'
import { LogFollower } from './log-follower.ts'

type RecordHead = Pick<UtteranceRecord, 'stage' | 'epoch' | 'key' | 'frames'> &
  Partial<Omit<Scored & Pick<Skipped, 'reason'>, 'status'>>

/** Far beyond any run. The window keeps an array with a place for each epoch. */
const mostEpochs = 1e6

// These checks stand in for the zod schemas, which would take longer than reading the file.
function hasMoment(entry: unknown): entry is Record<string, unknown> {
  const { stage, epoch } = (entry ?? {}) as Record<string, unknown>
  return (
    typeof stage === 'string' &&
    typeof epoch === 'number' &&
    Number.isInteger(epoch) &&
    epoch >= 0 &&
    epoch < mostEpochs
  )
}
const isStep = (entry: unknown): entry is StepRecord =>
  hasMoment(entry) && typeof entry.objective === 'number'
const isRecord = (entry: unknown): entry is RecordHead =>
  hasMoment(entry) &&
  typeof entry.key === 'string' &&
  (typeof entry.objective === 'number' || typeof entry.reason === 'string')

/** A run's logs in memory, as columns. A record's path stays on disk until it is asked for. */
export class RunIndex {
  /** Stages, keys and reasons, each once. */
  readonly names: string[] = []
  readonly records = new GrowingColumns(recordColumnNames)
  readonly steps = new GrowingColumns(stepColumnNames)
  readonly epochs: EpochRecord[] = []
  damagedLines = 0

  private readonly indexOfName = new Map<string, number>()
  private readonly offsets: number[] = []
  private readonly lengths: number[] = []
  private readonly logs: Readonly<Record<'records' | 'steps' | 'epochs', LogFollower>>

  constructor(readonly folder: string) {
    const follow = (name: 'records' | 'steps' | 'epochs'): LogFollower =>
      new LogFollower(runFile(folder, name))
    this.logs = { records: follow('records'), steps: follow('steps'), epochs: follow('epochs') }
  }

  /** If so, this index no longer describes the logs, and a new one is needed. */
  wasCutBack(): boolean {
    return Object.values(this.logs).some((log) => log.wasCutBack())
  }

  /** Reads what has been appended. Epochs come first, so that a listed epoch always has all its records. */
  catchUp(): this {
    for (const { entries } of this.logs.epochs.newBatches()) {
      const sound = entries.flatMap((entry) => EpochRecord.safeParse(entry).data ?? [])
      this.damagedLines += entries.length - sound.length
      for (const epoch of sound) this.epochs.push(epoch)
    }
    for (const { entries } of this.logs.steps.newBatches()) this.addSteps(this.soundOnes(entries, isStep))
    for (const { entries, offsets, lengths } of this.logs.records.newBatches()) {
      entries.forEach((entry, line) => {
        if (!isRecord(entry)) return
        this.offsets.push(offsets[line])
        this.lengths.push(lengths[line])
      })
      this.addRecords(this.soundOnes(entries, isRecord))
    }
    return this
  }

  /** A whole record, by its row in `records`. */
  recordAt(row: number): UtteranceRecord {
    const entry =
      row < this.offsets.length ? this.logs.records.entryAt(this.offsets[row], this.lengths[row]) : undefined
    const { data } = UtteranceRecord.safeParse(entry)
    if (data) return data
    const file = runFile(this.folder, 'records')
    throw new InputError(
      `record ${row + 1} is damaged, or was taken back when the run resumed. Choose another.`,
      { file },
    )
  }

  private soundOnes<Entry>(
    entries: readonly unknown[],
    isSound: (entry: unknown) => entry is Entry,
  ): Entry[] {
    const sound = entries.filter(isSound)
    this.damagedLines += entries.length - sound.length
    return sound
  }

  private nameIndex(name: string): number {
    let index = this.indexOfName.get(name)
    if (index === undefined) this.indexOfName.set(name, (index = this.names.push(name) - 1))
    return index
  }

  private addSteps(steps: readonly StepRecord[]): void {
    const columns = this.steps.extend(steps.length)
    steps.forEach(({ stage, epoch, objective }, row) => {
      columns.stage[row] = this.nameIndex(stage)
      columns.epoch[row] = epoch
      columns.objective[row] = objective
    })
  }

  private addRecords(records: readonly RecordHead[]): void {
    const columns = this.records.extend(records.length)
    records.forEach((record, row) => {
      columns.stage[row] = this.nameIndex(record.stage)
      columns.epoch[row] = record.epoch
      columns.key[row] = this.nameIndex(record.key)
      columns.frames[row] = record.frames
      columns.objective[row] = record.objective ?? NaN
      columns.dengamma[row] = record.dengamma ?? NaN
      columns.frameErrors[row] = record.frameErrors ?? NaN
      columns.droppedFrames[row] = record.droppedFrames ?? NaN
      columns.reason[row] = record.reason === undefined ? NaN : this.nameIndex(record.reason)
    })
  }
}
