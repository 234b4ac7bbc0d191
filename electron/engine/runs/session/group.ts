import type { Tensor } from '../../backend/tensor.ts'

/** The processes that train one model together. All must make the same calls in the same order. */
export interface Group {
  /** From 0. Rank 0 writes the run folder. */
  readonly rank: number
  readonly ranks: number
  /** Replaces a tensor of one row by the sum of everyone's. All get the very same bits. */
  allReduce(tensor: Tensor): void
  /** Everyone's value, by rank. Values are copied as by `structuredClone`. */
  allGather<Value>(value: Value): Value[]
  /**
   * Call this on any error, `JobStopped` included. The others throw from the call that they make next, and so come here
   * too. Gives the one error that stands for all; after a failure, no further call may be made.
   */
  agreeOn(error: unknown): unknown
}

export const soloGroup: Group = {
  rank: 0,
  ranks: 1,
  allReduce: () => {},
  allGather: (value) => [value],
  agreeOn: (error) => error,
}
