const [command, checkpointRequest, training] = [0, 1, 2]
const [run, pause, stop] = [0, 1, 2]

/** Thrown inside a job to unwind it once it has been asked to stop. */
export class JobStopped extends Error {
  override readonly name = 'JobStopped'
}

/** Steers a job from another thread. Give that thread `buffer`, and let it make a `JobControl` of its own from it. */
export class JobControl {
  private readonly cells: Int32Array

  constructor(readonly buffer = new SharedArrayBuffer(12)) {
    this.cells = new Int32Array(buffer)
  }

  pause(): void {
    Atomics.compareExchange(this.cells, command, run, pause)
  }

  resume(): void {
    Atomics.compareExchange(this.cells, command, pause, run)
  }

  /** The job saves a checkpoint and ends; it can be resumed later. */
  stop(): void {
    Atomics.store(this.cells, command, stop)
  }

  /** Asks for a checkpoint of the live weights. A job that pauses saves one unasked. */
  requestCheckpoint(): void {
    Atomics.store(this.cells, checkpointRequest, 1)
  }

  get isPaused(): boolean {
    return Atomics.load(this.cells, command) === pause
  }

  get isStopped(): boolean {
    return Atomics.load(this.cells, command) === stop
  }

  /** @internal Whether the job may hold updates that no checkpoint has. At any other time it can be ended outright. */
  get isTraining(): boolean {
    return Atomics.load(this.cells, training) === 1
  }

  /** @internal */
  set isTraining(value: boolean) {
    Atomics.store(this.cells, training, Number(value))
  }

  /** @internal */
  takeCheckpointRequest(): boolean {
    return Atomics.exchange(this.cells, checkpointRequest, 0) === 1
  }

  /** @internal Blocks the thread for up to `ms`, if the job is paused. */
  sleepIfPaused(ms: number): void {
    Atomics.wait(this.cells, command, pause, ms)
  }
}
