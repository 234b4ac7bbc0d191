import { readEpochs } from '../../../engine/runs/logs.ts'
import { formatCount } from '../../../engine/schema/quantities.ts'
import type { EpochRecord, RunStatus } from '../../../engine/schema/run/run.ts'
import { type Progress, ProgressLine } from '../../progress-line.ts'

function describeEpoch({ stage, epoch, objective, frames, seconds, skipped, dev }: EpochRecord): string {
  return [
    `${stage} epoch ${epoch}: objective ${objective.toFixed(4)} a frame`,
    dev?.objective !== undefined && `held-out ${dev.objective.toFixed(4)}`,
    dev?.errorRate !== undefined && `error rate ${dev.errorRate.toFixed(2)}%`,
    `${formatCount(frames / seconds)} frames/s`,
    skipped > 0 && `${skipped} skipped`,
  ]
    .filter(Boolean)
    .join(', ')
}

function progressOf({
  activity,
  stage,
  epoch,
  activityProgress,
  framesPerSecond,
  secondsLeft,
}: RunStatus): Progress {
  return {
    activity: activity === 'Training' ? `${stage} epoch ${epoch}` : activity,
    share: activityProgress,
    detail: framesPerSecond === undefined ? undefined : `${formatCount(framesPerSecond)} frames/s`,
    secondsLeft,
  }
}

/** Shows a job on stderr: a line for each epoch and note, and its progress. */
export class ProgressDisplay {
  private readonly line = new ProgressLine()
  private epochsShown = 0
  private notesShown = 0
  private hasGreeted = false
  private moment = ''

  constructor(private readonly folder: string) {}

  show(status: RunStatus): void {
    this.clear()
    if (!this.hasGreeted && status.device) {
      console.error(`Training on ${status.device}, into ${this.folder}`)
      this.hasGreeted = true
    }
    const moment = `${status.stage} ${status.epoch} ${status.state}`
    const notes = status.notes.slice(this.notesShown)
    // A note may be about the epoch that has just ended.
    if (moment !== this.moment || notes.length > 0) this.showNewEpochs()
    this.moment = moment
    for (const note of notes) console.error(note)
    this.notesShown = status.notes.length
    if (status.state === 'running') this.line.show(progressOf(status))
  }

  clear(): void {
    this.line.clear()
  }

  private showNewEpochs(): void {
    let epochs: EpochRecord[]
    try {
      epochs = readEpochs(this.folder)
    } catch {
      // If the run is in trouble, its writer will say so.
      return
    }
    for (const epoch of epochs.slice(this.epochsShown)) console.error(describeEpoch(epoch))
    this.epochsShown = epochs.length
  }
}
