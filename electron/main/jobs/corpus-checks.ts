import type { CorpusCheck } from '../../engine/schema/job/corpus.ts'
import type { Job } from '../../engine/schema/job/job.ts'
import { inOwnThread } from '../workers/client.ts'

/** The form's corpus checks. One may take hours, so each stops the one before. */
export class CorpusChecks {
  /** A thread that was terminated instead would leave its scratch features on the disk. */
  private stopFlag?: Int32Array

  /** A check that is stopped says so among its errors. */
  run(job: Job): Promise<CorpusCheck> {
    this.stop()
    const stopFlag = (this.stopFlag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)))
    return inOwnThread('jobs', (worker) => worker.call('checkCorpusUntil', job, stopFlag))
  }

  stop(): void {
    if (this.stopFlag) Atomics.store(this.stopFlag, 0, 1)
  }
}
