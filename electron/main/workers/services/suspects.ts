// These run on the CPU: a fault on the GPU would spoil the app's whole process.
import type { CorpusEdits } from '../../../engine/corpus/layouts/layout.ts'
import { writeCorpus, type WrittenCorpus } from '../../../engine/corpus/layouts/write-corpus.ts'
import { rankCorpus } from '../../../engine/diagnosis/suspects/rank-corpus.ts'
import { rankRun } from '../../../engine/diagnosis/suspects/rank-run.ts'
import { guardOutputs } from '../../../engine/formats/io/guard.ts'
import { RunFollower } from '../../../engine/runs/view/run-follower.ts'
import type { SetName } from '../../../engine/schema/utterance-id.ts'
import type { CorpusRanking, Ranking } from '../../../engine/schema/view/suspects.ts'
import type { Payload } from '../../../protocol/requests.ts'
import { Gauge } from '../gauge.ts'

/** What `latticework suspects RUN` gives. It takes one thread, since nobody has asked for it yet. */
export function ofRun(folder: string): Promise<Ranking> {
  return rankRun(new RunFollower(folder).read(), { device: 'cpu', threads: 1 })
}

export function ofCorpus(
  request: Payload<'cleaning/rank'>,
  trustModule: string | undefined,
  gauge: SharedArrayBuffer,
): Promise<CorpusRanking> {
  const { report } = new Gauge(gauge)
  return rankCorpus({
    ...request,
    trustModule,
    device: 'cpu',
    onProgress: (share) => report('Listening to the corpus', share),
  })
}

/** The user has agreed to replace `out` if it is a file, but not to replace what a folder holds. */
export function write(
  data: string,
  out: string,
  edits: CorpusEdits,
  set: SetName | undefined,
  isFile: boolean,
): WrittenCorpus {
  return guardOutputs({ force: isFile }, () => writeCorpus(data, out, edits, set))
}
