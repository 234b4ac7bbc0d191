import type { Corpus } from '../reader/corpus.ts'
import { openReader } from '../reader/open-reader.ts'
import { type Learner, sumUtterances } from './learner.ts'
import { Objective } from './objective.ts'

const utterancesAtOnce = 16

/** The criterion's mean for a frame of held-out data; undefined if none of it could be scored. */
export async function heldOutObjective(
  { network, criterion }: Learner,
  corpus: Corpus,
  onProgress: (share: number) => void,
): Promise<number | undefined> {
  const { precision, recurrent } = network.model
  const objective = new Objective(network, criterion, corpus.labelStreams)
  const reader = openReader(corpus, { worker: false })
  let [sum, frames] = [0, 0]
  try {
    const minibatch = { mode: 'utterances' as const, utterances: [utterancesAtOnce] }
    for await (const batch of await reader.startEpoch({
      epoch: 1,
      minibatch,
      seed: 0,
      precision,
      inOrder: true,
      endToEnd: !recurrent,
    })) {
      if (batch.frames === 0) continue
      const scored = sumUtterances(batch, objective.forward(batch, true, { retain: false }).outcomes)
      sum += scored.objective
      frames += scored.frames
      onProgress(frames / corpus.frames)
    }
  } finally {
    await reader.close()
    objective.dispose()
  }
  return frames > 0 ? sum / frames : undefined
}
