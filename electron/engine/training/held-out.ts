import type { Corpus } from '../corpus/corpus.ts'
import { minibatchesInOrder } from '../acoustic/in-order.ts'
import { type Learner, sumUtterances } from './learner.ts'
import { Objective } from './objective.ts'

/** The criterion's mean for a frame of held-out data; undefined if none of it could be scored. */
export async function heldOutObjective(
  { network, criterion }: Learner,
  corpus: Corpus,
  onProgress: (share: number) => void,
): Promise<number | undefined> {
  const objective = new Objective(network, criterion, corpus.labelStreams)
  let [sum, frames] = [0, 0]
  try {
    for await (const batch of minibatchesInOrder(corpus, network.model, onProgress)) {
      const scored = sumUtterances(batch, objective.forward(batch, true, { retain: false }).outcomes)
      sum += scored.objective
      frames += scored.frames
    }
  } finally {
    objective.dispose()
  }
  return frames > 0 ? sum / frames : undefined
}
