import type { Layout, SequenceSpan } from '../backend/layout.ts'
import { invalidArgument } from './errors.ts'

/** Visits each cell of a sequence that lies in this minibatch. */
export function forEachFrame(
  { channels, steps, sequences }: Layout,
  visit: (row: number, step: number, sequence: SequenceSpan) => void,
): void {
  for (const sequence of sequences) {
    const end = Math.min(sequence.end, steps)
    for (let step = Math.max(sequence.begin, 0); step < end; step++) {
      visit(step * channels + sequence.channel, step, sequence)
    }
  }
}

export function sameLayout(a: Layout, b: Layout): boolean {
  const samePlace = ({ channel, begin, end }: SequenceSpan, index: number): boolean => {
    const other = b.sequences[index]
    return channel === other.channel && begin === other.begin && end === other.end
  }
  return (
    a === b ||
    (a.channels === b.channels &&
      a.steps === b.steps &&
      a.sequences.length === b.sequences.length &&
      a.sequences.every(samePlace))
  )
}

export function beganEarlier(layout: Layout): boolean {
  return layout.sequences.some(({ begin }) => begin < 0)
}

export function goesOnLater(layout: Layout): boolean {
  return layout.sequences.some(({ end }) => end > layout.steps)
}

export function checkFutureIsKnown(operation: string, layout: Layout): void {
  if (!goesOnLater(layout)) return
  throw invalidArgument(
    `${operation} looks into the future, which a truncated minibatch does not hold. ` +
      'Train on whole utterances, or use a model that only looks back.',
  )
}

export function checkSequencesAreWhole(operation: string, layout: Layout): void {
  if (!beganEarlier(layout) && !goesOnLater(layout)) return
  throw invalidArgument(
    `${operation} needs whole sequences, but the minibatch is truncated. Train on whole utterances.`,
  )
}

/** Each sequence keeps its id, channel and place in the list, and has ceil(frames / factor) frames. */
export function subsampledLayout(layout: Layout, factor: number): Layout {
  if (beganEarlier(layout) || goesOnLater(layout)) {
    throw invalidArgument(
      'Subsampling needs whole sequences, but the minibatch is truncated. Train on whole utterances, or do not subsample.',
    )
  }
  const sequences = [...layout.sequences]
  const used = new Int32Array(layout.channels)
  const inTimeOrder = [...sequences.keys()].sort((a, b) => sequences[a].begin - sequences[b].begin)
  for (const index of inTimeOrder) {
    const { id, channel, begin, end } = sequences[index]
    const first = used[channel]
    used[channel] += Math.ceil((end - begin) / factor)
    sequences[index] = { id, channel, begin: first, end: used[channel] }
  }
  return { channels: layout.channels, steps: used.reduce((a, b) => Math.max(a, b), 0), sequences }
}
