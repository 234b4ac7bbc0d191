import { openDevice } from '../../../engine/backend/device.ts'
import { scoreFiles } from '../../../engine/jobs/score-files.ts'
import { CriterionConfig } from '../../../engine/schema/criterion.ts'
import type { Payload } from '../../../protocol/requests.ts'

export { checkCorpus } from '../../../engine/diagnosis/corpus-check.ts'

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
