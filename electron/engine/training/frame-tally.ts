import type { FrameScores } from '../criteria/sequence-criterion.ts'
import type { UtteranceInfo } from '../corpus/corpus-types.ts'
import type { Scored } from '../schema/outcome.ts'

/** A minibatch's cross entropy by row, with the utterance that each row is from; -1 in gaps. */
export interface ScoredRows extends FrameScores {
  readonly utteranceOfRow: Int32Array
}

export type ScoredUtterance = UtteranceInfo & Scored

const [frames, objective, errors, columns] = [0, 1, 2, 3]

/** Sums each utterance's figures over the minibatches that its frames are spread among. */
export class FrameTally {
  /** [utterances, 3]. It goes into checkpoints as it is. */
  readonly sums: Float64Array

  constructor(private readonly utterances: readonly UtteranceInfo[]) {
    this.sums = new Float64Array(utterances.length * columns)
  }

  /** Returns the utterances that these rows complete. */
  add({ utteranceOfRow, logProbs, errors: isWrong }: ScoredRows): number[] {
    const { sums } = this
    const complete: number[] = []
    utteranceOfRow.forEach((utterance, row) => {
      if (utterance < 0) return
      sums[utterance * columns + objective] += logProbs[row]
      sums[utterance * columns + errors] += isWrong[row]
      if (++sums[utterance * columns + frames] === this.utterances[utterance].frames) complete.push(utterance)
    })
    return complete
  }

  /** Gives an utterance's sums, and starts them anew. */
  take(utterance: number): ScoredUtterance {
    const own = this.sums.subarray(utterance * columns, (utterance + 1) * columns)
    const scored = {
      key: this.utterances[utterance].key,
      frames: own[frames],
      status: 'scored',
      objective: own[objective],
      frameErrors: own[errors],
    } as const
    own.fill(0)
    return scored
  }

  /** Every utterance that has any frames in the tally. */
  takeAll(): ScoredUtterance[] {
    return [...this.utterances.keys()]
      .filter((utterance) => this.sums[utterance * columns + frames] > 0)
      .map((utterance) => this.take(utterance))
  }
}
