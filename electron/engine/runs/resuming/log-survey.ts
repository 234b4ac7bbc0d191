// A checkpoint knows its logs by their lengths. Those are wrong once a line has been damaged, added or removed.
import fs from 'node:fs'
import type { z } from 'zod'
import { AtomicFile, writingTo } from '../../formats/io/write.ts'
import type { StageConfig } from '../../schema/job/stage.ts'
import type { CheckpointState, LogLengths } from '../../schema/run/checkpoint.ts'
import { EpochRecord, StepRecord, UtteranceRecord } from '../../schema/run/run.ts'
import { linesOfLog } from '../logs.ts'

type Entry = UtteranceRecord | StepRecord | EpochRecord

const schemas: Readonly<Record<keyof LogLengths, z.ZodType<Entry>>> = {
  records: UtteranceRecord,
  steps: StepRecord,
  epochs: EpochRecord,
}
const linesAtOnce = 4096

/** One log, read against one checkpoint. */
export class LogSurvey {
  /** Whether the log goes on as far as the checkpoint. If not, its end is lost. */
  readonly reachesCheckpoint: boolean
  /** Before the checkpoint's length. What follows is cut off anyway, and may be torn. */
  readonly damagedLines: number = 0
  private readonly length: number
  private readonly isAsWritten: boolean

  constructor(
    readonly file: string,
    private readonly log: keyof LogLengths,
    private readonly state: CheckpointState,
    private readonly stages: readonly StageConfig[],
  ) {
    this.length = state.logs[log]
    let [end, lastStep, endsOnLine, hasShifted] = [0, -1, this.length === 0, false]
    for (const line of fs.existsSync(file) ? linesOfLog(file) : []) {
      const entry = this.entryOf(line)
      const isWithin = end < this.length
      end += line.length
      endsOnLine ||= end === this.length
      if (!entry) this.damagedLines += Number(isWithin)
      // The lines of the checkpoint's own step may lie on either side.
      else if (entry.step !== state.step) hasShifted ||= isWithin !== entry.step < state.step
      lastStep = Math.max(lastStep, entry?.step ?? -1)
    }
    this.reachesCheckpoint = end >= this.length || lastStep >= state.step
    this.isAsWritten = endsOnLine && !hasShifted && this.damagedLines === 0
  }

  /** Leaves the log with every whole line from before the checkpoint at its start, and returns their length in bytes. */
  mend(): number {
    if (this.isAsWritten) return this.length
    const mended = new AtomicFile(this.file)
    try {
      const kept: Buffer[] = []
      for (const line of linesOfLog(this.file)) {
        const entry = this.entryOf(line)
        if (!entry) writingTo(this.file, () => fs.appendFileSync(`${this.file}.damaged`, line))
        else if (this.isBeforeCheckpoint(entry) && kept.push(line) === linesAtOnce)
          mended.write(Buffer.concat(kept.splice(0)))
      }
      mended.write(Buffer.concat(kept))
      mended.commit()
      return mended.size
    } finally {
      mended.discard()
    }
  }

  private entryOf(line: Buffer): Entry | undefined {
    try {
      const entry = schemas[this.log].parse(JSON.parse(line.toString()))
      return this.stages.some(({ name }) => name === entry.stage) ? entry : undefined
    } catch {
      return undefined
    }
  }

  private isBeforeCheckpoint(entry: Entry): boolean {
    const { stage, step, progress } = this.state
    const ownStage = this.stages.findIndex(({ name }) => name === entry.stage)
    if (ownStage !== stage) return ownStage < stage
    if (entry.epoch !== progress.epoch) return entry.epoch < progress.epoch
    // An epoch's own line, and its sums over shuffled frames, are written after its last step.
    const isSum =
      'status' in entry && entry.status === 'scored' && this.stages[stage].minibatch.mode === 'frames'
    return progress.position !== undefined && entry.step <= step && this.log !== 'epochs' && !isSum
  }
}
