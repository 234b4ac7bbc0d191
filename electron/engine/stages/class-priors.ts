import type { StoredTensor } from '../formats/safetensors.ts'
import type { Corpus } from '../corpus/corpus.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import type { Tensors } from '../runs/checkpoints.ts'
import { type CriterionConfig, factsOf } from '../schema/job/criterion.ts'
import type { RunLengthPath } from '../schema/outcome.ts'
import { logPriorsOf } from '../acoustic/priors.ts'
import { logPriorsFor } from '../criteria/stage-criterion.ts'

export const priorsTensor = 'priors'
const countsTensor = 'training/classCounts'

/** What a stage's criterion subtracts from its scores. A class that was hardly seen is treated as in decoding. */
export function stageLogPriors(criterion: CriterionConfig, probabilities: Float64Array): Float64Array {
  return logPriorsFor(criterion, logPriorsOf(probabilities).map(Math.exp))
}

/**
 * Each class's share of the frames. Counted from frame labels, it is fixed. Taken from best paths, it starts even and
 * then follows the epoch before.
 */
export class ClassPriors {
  readonly probabilities: Float64Array
  /** The criterion holds this very array. */
  readonly logPriors: Float64Array
  private readonly criterion: CriterionConfig
  private readonly counts: Float64Array | null

  constructor(
    { config, setup, corpus }: { config: StageConfig; setup: StageSetup; corpus: Corpus },
    saved?: Tensors,
  ) {
    this.criterion = config.criterion
    const count = setup.outputs[0].classNames.length
    const source = factsOf(this.criterion).priors
    const stored = saved?.get(priorsTensor)?.data
    this.probabilities = new Float64Array(
      stored ?? (source === 'labels' ? corpus.priors() : new Float64Array(count).fill(1 / count)),
    )
    this.logPriors = stageLogPriors(this.criterion, this.probabilities)
    this.counts =
      source === 'paths' ? new Float64Array(saved?.get(countsTensor)?.data ?? new Float64Array(count)) : null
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
    this.logPriors.set(stageLogPriors(this.criterion, this.probabilities))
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
