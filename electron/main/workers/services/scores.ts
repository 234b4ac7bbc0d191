import { openDevice } from '../../../engine/backend/device.ts'
import { scoreFiles } from '../../../engine/diagnosis/scores/score-files.ts'
import { scoreModel } from '../../../engine/diagnosis/scores/score-model.ts'
import { CriterionConfig } from '../../../engine/schema/job/criterion.ts'
import type { Payload } from '../../../protocol/requests.ts'
import { Gauge } from '../gauge.ts'

/** Into the run folder `out`, as `latticework score ctc --out` does. */
export function ofDumps(request: Payload<'scores/open'>, out: string, gauge: SharedArrayBuffer): void {
  const { scores, transcripts, tokens, lexicon, audio, blank, frameMs } = request
  const { report } = new Gauge(gauge)
  const device = openDevice({ device: 'cpu' })
  try {
    scoreFiles(device, {
      corpus: { features: scores, transcripts, tokens, lexicon },
      criterion: CriterionConfig.parse({ kind: 'ctc', blank }),
      audio,
      frameSeconds: frameMs && frameMs / 1000,
      out,
      onProgress: (share) => report('Scoring', share),
    })
  } finally {
    device.close()
  }
}

/** As `latticework score model --out` does. */
export async function ofModel(
  request: Payload<'scores/of-model'>,
  out: string,
  gauge: SharedArrayBuffer,
): Promise<void> {
  const { report } = new Gauge(gauge)
  await scoreModel(
    { ...request, device: 'cpu', onProgress: (share) => report('Running the model', share) },
    out,
  )
}
