import { checkCorpus } from '../../../engine/diagnosis/check/corpus-check.ts'
import type { CorpusCheck } from '../../../engine/schema/job/corpus.ts'
import type { Job } from '../../../engine/schema/job/job.ts'
import { Gauge } from '../gauge.ts'

export function check(job: Job, gauge: SharedArrayBuffer): Promise<CorpusCheck> {
  return checkCorpus(job, { onProgress: new Gauge(gauge).report })
}
