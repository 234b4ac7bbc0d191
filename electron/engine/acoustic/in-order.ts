import type { Model } from '../networks/model.ts'
import type { Corpus } from '../corpus/corpus.ts'
import type { Minibatch } from '../batching/minibatch.ts'
import { openReader } from '../batching/open-reader.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'

const framesAtOnce = 6000

/** A corpus once through in its list's order, a few whole utterances at a time, for a model that is not learning. */
export async function* minibatchesInOrder(
  corpus: Corpus,
  { precision, recurrent }: Model,
  onProgress?: (share: number) => void,
  onSkipped?: (utterance: SkippedUtterance) => void,
): AsyncGenerator<Minibatch, void> {
  const reader = openReader(corpus, { worker: false })
  try {
    const minibatch = { mode: 'utterances', frames: framesAtOnce } as const
    const epoch = await reader.startEpoch({
      epoch: 1,
      minibatch,
      seed: 0,
      precision,
      inOrder: true,
      endToEnd: !recurrent,
    })
    let done = 0
    for await (const batch of epoch) {
      for (const utterance of batch.skipped) onSkipped?.(utterance)
      if (batch.frames > 0) yield batch
      onProgress?.((done += batch.frames) / epoch.frames)
    }
  } finally {
    await reader.close()
  }
}
