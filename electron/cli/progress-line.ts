import { timeLeftMeter } from '../engine/runs/session/time-left.ts'
import { formatDuration } from '../engine/schema/quantities.ts'

export interface Progress {
  /** What is being done. */
  readonly activity: string
  /** From 0 to 1. */
  readonly share: number
  /** Such as a speed. */
  readonly detail?: string
  readonly secondsLeft?: number
}

const barCells = 24
/** In a log file, work gets its first line soon, and then few. */
const logPauseMs = { first: 3000, later: 30_000 }
const redrawPauseMs = 100

function describe({ activity, share, detail, secondsLeft }: Progress, withBar: boolean): string {
  const filled = Math.round(Math.min(1, share) * barCells)
  const bar = withBar ? `${'█'.repeat(filled)}${'░'.repeat(barCells - filled)} ` : ''
  return [
    activity,
    `${bar}${Math.floor(100 * share)}%`,
    detail,
    secondsLeft !== undefined && `${formatDuration(secondsLeft)} left`,
  ]
    .filter(Boolean)
    .join('  ')
}

/** Progress on stderr: a bar that is redrawn in a terminal, and a line now and then in a log file. */
export class ProgressLine {
  private activity = ''
  private dueAt = 0
  private secondsLeftAt = timeLeftMeter()

  constructor(
    private readonly stream: Pick<NodeJS.WriteStream, 'write' | 'isTTY' | 'columns'> = process.stderr,
  ) {}

  show(progress: Progress): void {
    const { stream } = this
    const now = performance.now()
    if (progress.activity !== this.activity) {
      this.activity = progress.activity
      this.dueAt = stream.isTTY ? now : now + logPauseMs.first
    }
    if (now < this.dueAt) return
    this.dueAt = now + (stream.isTTY ? redrawPauseMs : logPauseMs.later)
    stream.write(
      stream.isTTY
        ? `\r\x1b[K${describe(progress, true).slice(0, (stream.columns || 80) - 1)}`
        : `${describe(progress, false)}\n`,
    )
  }

  /** Like `show`, with the time left worked out from when the activity began. */
  follow(activity: string, share: number): void {
    if (activity !== this.activity) this.secondsLeftAt = timeLeftMeter()
    this.show({ activity, share, secondsLeft: this.secondsLeftAt(share) })
  }

  /** Call it before printing anything else. */
  clear(): void {
    if (!this.stream.isTTY) return
    this.stream.write('\r\x1b[K')
    this.dueAt = 0
  }
}
