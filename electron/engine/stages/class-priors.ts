import type { StoredTensor } from '../formats/safetensors.ts'
import type { Corpus } from '../corpus/corpus.ts'
import type { Tensors } from '../runs/checkpoints.ts'
import type { CriterionConfig } from '../schema/job/criterion.ts'
import type { RunLengthPath } from '../schema/outcome.ts'
import { logPriorsFor } from '../criteria/stage-criterion.ts'

export const priorsTensor = 'priors'
const countsTensor = 'training/classCounts'

/**
 * Each class's share of the frames. With frame labels it is fixed. CTC has none, so there it starts even and then
 * follows the best paths of the epoch before.
 */
export class ClassPriors {
  readonly probabilities: Float64Array
  /** The criterion holds this very array. */
  readonly logPriors: Float64Array
  private readonly counts: Float64Array | null

  constructor(
    private readonly criterion: CriterionConfig,
    corpus: Corpus,
    saved?: Tensors,
  ) {
    const { count } = corpus.labelStreams[0]
    const isCtc = criterion.kind === 'ctc'
    const stored = saved?.get(priorsTensor)?.data
    this.probabilities = new Float64Array(
      stored ?? (isCtc ? new Float64Array(count).fill(1 / count) : corpus.priors()),
    )
    this.logPriors = logPriorsFor(criterion, this.probabilities)
    this.counts = isCtc ? new Float64Array(saved?.get(countsTensor)?.data ?? new Float64Array(count)) : null
  }

  observe(path: RunLengthPath): void {
    if (!this.counts) return
    for (let run = 0; run < path.length; run += 2) this.counts[path[run]] += path[run + 1]
  }

  endEpoch(): void {
    if (!this.counts) return
    // One more of each, so that no class has prior 0.
    const total = this.counts.reduce((sum, count) => sum + count + 1, 0)
    this.probabilities.set(this.counts.map((count) => (count + 1) / total))
    this.logPriors.set(logPriorsFor(this.criterion, this.probabilities))
    this.counts.fill(0)
  }

  tensors(): [string, StoredTensor][] {
    const named = (name: string, data: Float64Array): [string, StoredTensor] => [
      name,
      { shape: [data.length], data },
    ]
    return [
      named(priorsTensor, this.probabilities),
      ...(this.counts ? [named(countsTensor, this.counts)] : []),
    ]
  }
}
