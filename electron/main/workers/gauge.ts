import { timeLeftMeter } from '../../engine/runs/session/time-left.ts'
import { InputError } from '../../engine/schema/errors.ts'
import type { Progress } from '../../protocol/requests.ts'

const cells = { isStopped: 0, share: 1, secondsLeft: 2, activityBytes: 3 }
const cellCount = 4
const mostActivityBytes = 256

/** Long work in another thread, which never looks at its messages, reports and is stopped through shared memory. */
export class Gauge {
  private readonly numbers: Float64Array
  private readonly text: Uint8Array
  private began?: { activity: string; secondsLeftAt: ReturnType<typeof timeLeftMeter> }

  constructor(
    readonly buffer = new SharedArrayBuffer(cellCount * Float64Array.BYTES_PER_ELEMENT + mostActivityBytes),
  ) {
    this.numbers = new Float64Array(buffer, 0, cellCount)
    this.text = new Uint8Array(buffer, this.numbers.byteLength)
  }

  /** Throws once the work has been stopped. A thread that was terminated instead would leave its scratch files behind. */
  readonly report = (activity: string, share: number): void => {
    if (this.numbers[cells.isStopped]) throw new InputError('The work was stopped.')
    if (this.began?.activity !== activity) {
      this.began = { activity, secondsLeftAt: timeLeftMeter() }
      this.numbers[cells.activityBytes] = new TextEncoder().encodeInto(activity, this.text).written
    }
    this.numbers[cells.share] = share
    this.numbers[cells.secondsLeft] = this.began.secondsLeftAt(share) ?? 0
  }

  stop(): void {
    this.numbers[cells.isStopped] = 1
  }

  read(): Progress {
    const activity = new TextDecoder().decode(this.text.slice(0, this.numbers[cells.activityBytes]))
    return {
      activity,
      share: this.numbers[cells.share],
      secondsLeft: this.numbers[cells.secondsLeft] || undefined,
    }
  }
}

/** One kind of long work, of which only the newest goes on. */
export class Errand {
  private gauge = new Gauge()

  /** Stops what is under way, and gives the memory for the next one's `Gauge`. */
  next(): SharedArrayBuffer {
    this.stop()
    return (this.gauge = new Gauge()).buffer
  }

  stop(): void {
    this.gauge.stop()
  }

  get progress(): Progress {
    return this.gauge.read()
  }
}
