import type { SequenceCriterion } from '../criteria/sequence-criterion.ts'
import type { Matrix } from '../formats/matrix.ts'
import type { StoredTensor } from '../formats/safetensors.ts'
import type { SkippedUtterance, UtteranceInfo } from '../corpus/corpus-types.ts'
import type { Minibatch } from '../batching/minibatch.ts'
import { asTrained, type Tensors, trainedPrefix } from '../runs/checkpoints.ts'
import type { Outcome } from '../schema/outcome.ts'
import type { OpenStage } from '../stages/open-stage.ts'
import { ClassPriors } from '../stages/class-priors.ts'
import { FrameTally, type ScoredRows } from './frame-tally.ts'
import type { Group } from '../runs/session/group.ts'
import type { Network } from '../acoustic/network.ts'
import { Objective } from './objective.ts'
import { Optimizer } from './optimizer.ts'
import { WeightAverage } from './weight-average.ts'

/** What one process made of its share of a minibatch. */
export interface Share {
  /** Whole utterances. */
  readonly utterances: readonly (UtteranceInfo & Outcome)[]
  /** Shuffled or truncated frames. */
  readonly rows?: ScoredRows
  readonly unreadable: readonly SkippedUtterance[]
  /** Of what was scored. */
  readonly frames: number
  readonly objective: number
}

const tallyTensor = 'training/tally'
const carriedPrefix = (rank: number): string => `training/carried/${rank}/`

/** Everything that changes as a stage trains, other than its counters: weights, optimiser, priors, partial sums. */
export class Learner {
  readonly network: Network
  readonly priors: ClassPriors
  readonly criterion: SequenceCriterion
  readonly optimizer: Optimizer
  /** Null when minibatches hold whole utterances. */
  readonly tally: FrameTally | null
  /** Null unless the stage averages its weights. */
  readonly average: WeightAverage | null
  private readonly objective: Objective

  /** With `saved`, a checkpoint of this stage, it goes on from there. */
  constructor(
    opened: OpenStage,
    private readonly group: Group,
    saved?: Tensors,
  ) {
    const { network, corpus, config: stage } = opened
    this.network = network
    this.priors = new ClassPriors(opened, saved)
    this.criterion = opened.criterion(this.priors.logPriors)
    this.objective = new Objective(network, this.criterion, corpus.labelStreams)
    this.optimizer = new Optimizer(stage.optimizer, network.weights)
    this.tally = stage.minibatch.mode === 'utterances' ? null : new FrameTally(corpus.utterances)
    if (saved) network.restore(saved)
    this.average = stage.average === undefined ? null : new WeightAverage(network)
    if (saved) this.restore(saved)
  }

  /** Leaves the sum of all processes' gradients in the weights. */
  computeGradient(minibatch: Minibatch, seed: number): Share {
    const { device, gradients } = this.network.weights
    let share: Share = { utterances: [], unreadable: minibatch.skipped, frames: 0, objective: 0 }
    if (minibatch.frames === 0) {
      device.kernels.fill(gradients, 0)
    } else {
      const { outcomes, frames } = this.objective.forward(minibatch, !this.tally, { training: true, seed })
      this.objective.plan.backward()
      share = {
        ...share,
        ...(this.tally && frames
          ? sumRows(minibatch, { ...frames, utteranceOfRow: minibatch.utteranceOfRow })
          : sumUtterances(minibatch, outcomes)),
      }
    }
    this.group.allReduce(gradients)
    return share
  }

  /** Does `work` while the network has the weights that the stage would hand on. */
  async withResultWeights<Result>(work: () => Promise<Result>): Promise<Result> {
    this.average?.swap()
    try {
      return await work()
    } finally {
      this.average?.swap()
    }
  }

  /** All processes must call this together. */
  tensors(): Tensors {
    const tensors = new Map<string, StoredTensor>([
      ...this.weightTensors(),
      ...this.priors.tensors(),
      ...this.optimizer.tensors(),
    ])
    if (this.tally) tensors.set(tallyTensor, { shape: [this.tally.sums.length], data: this.tally.sums })
    this.group.allGather(this.objective.plan.carried.read()).forEach((carried, rank) => {
      for (const [name, { rows, cols, data }] of Object.entries(carried))
        tensors.set(carriedPrefix(rank) + name, { shape: [rows, cols], data })
    })
    return tensors
  }

  dispose(): void {
    this.objective.dispose()
    this.optimizer.dispose()
    this.average?.dispose()
  }

  private weightTensors(): Tensors {
    const trained = this.network.tensors()
    if (!this.average) return trained
    this.average.swap()
    const averaged = this.network.tensors()
    this.average.swap()
    for (const [name, tensor] of trained) averaged.set(trainedPrefix + name, tensor)
    return averaged
  }

  private restore(saved: Tensors): void {
    if (this.average) this.network.restore(asTrained(saved))
    this.optimizer.restore(saved)
    this.tally?.sums.set(saved.get(tallyTensor)?.data ?? [])
    const prefix = carriedPrefix(this.group.rank)
    const carried = [...saved]
      .filter(([name]) => name.startsWith(prefix))
      .map(([name, { shape, data }]): [string, Matrix] => [
        name.slice(prefix.length),
        { rows: shape[0], cols: shape[1], data },
      ])
    this.objective.plan.carried.restore(Object.fromEntries(carried))
  }
}

function sumRows({ frames }: Minibatch, rows: ScoredRows): Partial<Share> {
  return { rows, frames, objective: rows.logProbs.reduce((sum, logProb) => sum + logProb, 0) }
}

export function sumUtterances(
  minibatch: Minibatch,
  outcomes: readonly Outcome[],
): Pick<Share, 'utterances' | 'frames' | 'objective'> {
  const utterances = minibatch.utterances.map(({ key, frames }, id) => ({ key, frames, ...outcomes[id] }))
  const scored = utterances.filter((utterance) => utterance.status === 'scored')
  return {
    utterances,
    frames: scored.reduce((sum, { frames }) => sum + frames, 0),
    objective: scored.reduce((sum, { objective }) => sum + objective, 0),
  }
}
