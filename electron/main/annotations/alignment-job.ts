import { InputError, messageOf } from '../../engine/schema/errors.ts'
import type { AlignerStatus } from '../../engine/schema/view/annotation.ts'
import { inOwnThread } from '../workers/client.ts'
import type { Shelf } from './shelf.ts'

/** Aligns recordings in a thread of its own, and puts each on the shelf as soon as it is done. */
export class AlignmentJob {
  /** The share done, and 1 to ask for a stop. Unset while nothing is being aligned. */
  private gauge?: Float64Array
  private outcome: Pick<AlignerStatus, 'skipped' | 'notes' | 'error' | 'first'> = { skipped: [], notes: [] }

  constructor(private readonly shelf: Shelf) {}

  get status(): AlignerStatus {
    return { ...this.outcome, progress: this.gauge?.[0], documents: this.shelf.list() }
  }

  start(model: string, paths: readonly string[]): void {
    if (this.gauge) throw new InputError('Recordings are still being aligned. Wait for them, or stop first.')
    const gauge = (this.gauge = new Float64Array(new SharedArrayBuffer(2 * Float64Array.BYTES_PER_ELEMENT)))
    this.outcome = { skipped: [], notes: [] }
    void inOwnThread('aligner', async (worker) => {
      await worker.call('begin', model, paths, gauge)
      for (;;) {
        const { done, value } = await worker.call('next')
        if (done) return void (this.outcome = { ...this.outcome, ...value })
        this.shelf.put(value)
        this.outcome = { first: value.id, ...this.outcome }
      }
    })
      .catch(
        (error: unknown) =>
          (this.outcome = { ...this.outcome, error: gauge[1] ? undefined : messageOf(error) }),
      )
      .finally(() => (this.gauge = undefined))
  }

  /** What has been aligned so far stays. */
  stop(): void {
    if (this.gauge) this.gauge[1] = 1
  }
}
