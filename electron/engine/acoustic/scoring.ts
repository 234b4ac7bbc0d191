// A network's outputs for a list of features, as the search takes them.
import type { FloatMatrix, Matrix } from '../formats/matrix.ts'
import { openCorpus } from '../corpus/corpus.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import type { ReaderConfig } from '../schema/job/reader.ts'
import { minibatchesInOrder } from './in-order.ts'
import type { Network } from './network.ts'

export interface ScoredUtterance {
  readonly key: string
  /** Of the features. */
  readonly frames: number
  /** [output frames, classes]. */
  readonly logits: Matrix
}

export interface ScoringRequest {
  readonly network: Network
  /** Only its features are read. */
  readonly corpus: Pick<CorpusConfig, 'features' | 'featurePrefix' | 'extraInputs'>
  readonly reader: ReaderConfig
  readonly onProgress?: (share: number) => void
}

/** A few utterances at a time, in the list's order. */
export async function* scoreInBatches(request: ScoringRequest): AsyncGenerator<ScoredUtterance[], void> {
  const { network, reader, onProgress } = request
  const { features, featurePrefix, extraInputs } = request.corpus
  const corpus = openCorpus({ corpus: { features, featurePrefix, extraInputs }, reader, needs: 'nothing' })
  try {
    for await (const batch of minibatchesInOrder(corpus, network.model, onProgress)) {
      const logits = network.logitsOf(batch)
      yield batch.utterances.map(({ key, frames }, id) => ({ key, frames, logits: logits[id] }))
    }
  } finally {
    corpus.close()
  }
}

/**
 * Logits less `offsets`. No softmax is needed, since a constant added to a frame changes no search.
 * With `repeats`, each row stands that many times, up to `rows` in all.
 */
export function logLikelihoods(
  logits: Matrix,
  offsets: Float64Array,
  repeats = 1,
  rows = logits.rows,
): FloatMatrix {
  const { cols } = logits
  const data = new Float32Array(rows * cols)
  for (let row = 0, at = 0; row < rows; row++) {
    const source = Math.floor(row / repeats) * cols
    for (let col = 0; col < cols; col++) data[at++] = logits.data[source + col] - offsets[col]
  }
  return { rows, cols, data }
}
