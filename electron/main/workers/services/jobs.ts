import { openDevice } from '../../../engine/backend/device.ts'
import { checkCorpus } from '../../../engine/diagnosis/check/corpus-check.ts'
import { scoreFiles } from '../../../engine/diagnosis/scores/score-files.ts'
import type { CorpusCheck } from '../../../engine/schema/job/corpus.ts'
import { CriterionConfig } from '../../../engine/schema/job/criterion.ts'
import type { Job } from '../../../engine/schema/job/job.ts'
import type { Payload } from '../../../protocol/requests.ts'
import { Gauge } from '../gauge.ts'

export function check(job: Job, gauge: SharedArrayBuffer): Promise<CorpusCheck> {
  return checkCorpus(job, { onProgress: new Gauge(gauge).report })
}

/** Scores another toolkit's CTC outputs into the run folder `out`, as `latticework score ctc --out` does. */
export function openScores(
  { scores, transcripts, tokens, audio, blank, frameMs }: Payload<'scores/open'>,
  out: string,
): void {
  const device = openDevice({ device: 'cpu' })
  try {
    const criterion = CriterionConfig.parse({ kind: 'ctc', blank })
    scoreFiles(device, {
      corpus: { features: scores, transcripts, tokens },
      criterion,
      audio,
      frameSeconds: frameMs / 1000,
      out,
    })
  } finally {
    device.close()
  }
}
