import type { StatusChange } from '../runs/run-writer.ts'
import type { Job } from '../schema/job/job.ts'

/** The speed is a mean over about this long. */
const memorySeconds = 3

/** Speed, progress and time left. Stages still to come are taken to run as fast as this one. */
export class Pace {
  private frames = 0
  private seconds = 0
  private heldOutSeconds = 0
  private readonly stagesLeft: number
  private readonly epochsBefore: number
  private readonly epochsInAll: number

  constructor({ stages }: Job, stageIndex: number) {
    const epochsOf = (some: Job['stages']): number => some.reduce((sum, { epochs }) => sum + epochs, 0)
    this.epochsBefore = epochsOf(stages.slice(0, stageIndex))
    this.epochsInAll = epochsOf(stages)
    this.stagesLeft = stages.length - stageIndex
  }

  add(frames: number, seconds: number): void {
    const kept = Math.exp(-seconds / memorySeconds)
    this.frames = this.frames * kept + frames
    this.seconds = this.seconds * kept + seconds
  }

  /** What scoring the held-out set took after the last epoch. */
  setHeldOutSeconds(seconds: number): void {
    this.heldOutSeconds = seconds
  }

  status(epoch: number, epochShare: number, epochFrames: number): StatusChange {
    const epochsDone = this.epochsBefore + epoch - 1 + epochShare
    const framesPerSecond = this.frames > 0 ? this.frames / this.seconds : undefined
    const epochsLeft = this.epochsInAll - epochsDone
    // Each stage ends by going through the held-out set once more, to tune the decoder.
    const heldOutLeft = (Math.ceil(epochsLeft) + this.stagesLeft) * this.heldOutSeconds
    return {
      epoch,
      activityProgress: epochShare,
      progress: epochsDone / this.epochsInAll,
      framesPerSecond,
      secondsLeft: framesPerSecond && (epochsLeft * epochFrames) / framesPerSecond + heldOutLeft,
    }
  }
}
