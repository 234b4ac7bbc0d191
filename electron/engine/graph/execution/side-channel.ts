/** One minibatch's input for a side channel. */
export interface SideInput {
  readonly channel: SideChannel<unknown, unknown>
  readonly value: unknown
}

/** Carries what is not a tensor: `In` (targets, lattices) to a criterion, and `Out` (outcomes) back from it. */
export class SideChannel<In, Out> {
  /** Never set: it only carries the type. */
  declare readonly reports?: Out

  constructor(readonly name: string) {}

  with(value: In): SideInput {
    return { channel: this, value }
  }
}
