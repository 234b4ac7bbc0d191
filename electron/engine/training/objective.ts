import { crossEntropyCriterion } from '../criteria/cross-entropy/operation.ts'
import type {
  CriterionInput,
  CriterionReport,
  FrameLabels,
  SequenceCriterion,
} from '../criteria/sequence-criterion.ts'
import { Constant, elementTimes, plus } from '../graph/library.ts'
import { applyCriterion } from '../graph/operations/criterion.ts'
import { Plan, type PlanForwardOptions } from '../graph/execution/plan.ts'
import { SideChannel } from '../graph/execution/side-channel.ts'
import type { LabelStream } from '../corpus/corpus-types.ts'
import { rowSpanOf } from '../backend/layout.ts'
import type { Minibatch } from '../batching/minibatch.ts'
import type { Network } from '../acoustic/network.ts'

type Channel = SideChannel<CriterionInput, CriterionReport>

function frameLabelsOf({ labels, layout }: Minibatch, stream: string): FrameLabels | undefined {
  return Object.hasOwn(labels, stream) ? { ...labels[stream], layout } : undefined
}

/** The same for a frame in whichever process's share it lies, so that several drop out just what one would. */
function firstFrameIdsOf({ stateLayout, utteranceOfRow, frameOfRow }: Minibatch): Int32Array {
  const ids = new Int32Array(stateLayout.sequences.length)
  for (const sequence of stateLayout.sequences) {
    const { firstRow } = rowSpanOf(stateLayout, sequence)
    ids[sequence.id] = Math.imul(utteranceOfRow[firstRow], 0x9e3779b1) + frameOfRow[firstRow]
  }
  return ids
}

/** A network under a criterion, compiled. Further label streams add their weighted cross entropy to the loss. */
export class Objective {
  readonly plan: Plan
  private readonly channels: Channel[]

  constructor(
    private readonly network: Network,
    criterion: SequenceCriterion,
    private readonly streams: readonly LabelStream[],
  ) {
    const { outputs, subsampling, precision } = network.model
    this.channels = streams.map(({ name }) => new SideChannel(name))
    const operands = [outputs[0], ...outputs.slice(streams.length)].map(({ logits }) => logits)
    const losses = streams.map(({ weight }, task) => {
      if (task === 0) return applyCriterion(criterion, operands, this.channels[0])
      const loss = applyCriterion(
        crossEntropyCriterion({ subsampling }),
        [outputs[task].logits],
        this.channels[task],
      )
      return elementTimes(loss, new Constant([], weight, { dataType: precision }))
    })
    this.plan = new Plan(network.weights, { loss: losses.reduce((sum, loss) => plus(sum, loss)).output })
  }

  /** Runs the forward pass, and gives the first task's report. It has outcomes only for `wholeUtterances`. */
  forward(minibatch: Minibatch, wholeUtterances: boolean, options: PlanForwardOptions): CriterionReport {
    this.network.feed(this.plan, minibatch)
    this.streams.forEach(({ name }, task) => {
      const utterances = task === 0 && wholeUtterances ? minibatch.utterances : []
      this.plan.feedSide(
        this.channels[task].with({ utterances, frameLabels: frameLabelsOf(minibatch, name) }),
      )
    })
    this.plan.forward({ ...options, firstFrameIds: () => firstFrameIdsOf(minibatch) })
    return this.plan.reportOf(this.channels[0])
  }

  dispose(): void {
    this.plan.dispose()
  }
}
