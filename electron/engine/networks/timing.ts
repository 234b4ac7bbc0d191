import type { TimeBehaviour } from '../graph/operation.ts'
import { operandsOf, operationOf } from '../graph/primitive.ts'
import { schedule } from '../graph/execution/schedule.ts'
import { variablesUnder } from '../graph/traversal.ts'
import type { Variable } from '../graph/variable.ts'
import { InputError } from '../schema/errors.ts'

/** How a model's outputs depend on time, which decides the minibatches that it can train on. */
export interface Timing {
  /** An utterance of n frames gives ceil(n / subsampling) output frames. */
  readonly subsampling: number
  readonly recurrent: boolean
  /** Whether an output frame depends on other frames, so that the model cannot train on shuffled frames. */
  readonly needsNeighbours: boolean
  /** Whether it looks ahead or subsamples, so that it cannot train on truncated utterances. */
  readonly needsWholeUtterances: boolean
}

function needsWholeSequence(time: TimeBehaviour): boolean {
  switch (time.kind) {
    case 'frame':
    case 'minibatch':
      return false
    case 'delay':
      return time.offset > 0
    case 'window':
      return time.stride > 1 || time.offsets.some((offset) => offset > 0)
    case 'recurrent':
      return time.reverse
    case 'sequence':
    case 'unstack':
    case 'total':
      return true
  }
}

/** Read off the graph, so that it holds for users' models too. */
export function timingOf(outputs: readonly Variable[]): Timing {
  const variables = variablesUnder(outputs)
  const times = variables.flatMap((variable) => operationOf(variable)?.time ?? [])
  const factors = new Map<string, number>()
  const factorOf = ({ dynamicAxes }: Variable): number => factors.get(dynamicAxes[0]) ?? 1
  const blocks = schedule(variables)
  for (const variable of blocks.flatMap(({ members }) => members)) {
    const time = operationOf(variable)?.time
    if (time?.kind === 'window')
      factors.set(variable.dynamicAxes[0], time.stride * factorOf(operandsOf(variable)[0]))
  }
  const [subsampling, ...others] = new Set(outputs.map(factorOf))
  if (others.length > 0) {
    throw new InputError(
      `The model's outputs must have one frame rate, but are subsampled by ${subsampling} and ${others[0]}.`,
    )
  }
  return {
    subsampling,
    recurrent: blocks.some(({ loop }) => loop !== null) || times.some(({ kind }) => kind === 'recurrent'),
    needsNeighbours: times.some(({ kind }) => kind !== 'frame' && kind !== 'minibatch'),
    needsWholeUtterances: times.some(needsWholeSequence),
  }
}
