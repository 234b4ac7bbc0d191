import { firstIndexWhere } from '../timeline.ts'
import type { SequenceData, SequenceEnumerator, StreamDescription } from './streams.ts'

export interface ListedSequence {
  readonly key?: string
  /** One for each stream. */
  readonly data: readonly SequenceData[]
}

/** One sweep over sequences that are in memory. Each is a chunk of its own, and as long as its longest stream. */
export function enumerateList(
  streams: readonly StreamDescription[],
  sequences: readonly ListedSequence[],
): SequenceEnumerator {
  const starts = [0]
  sequences.forEach(({ data }, id) => {
    if (data.length !== streams.length || data.some(({ samples }) => !(samples >= 1))) {
      throw new RangeError(
        `Sequence ${id} needs at least one sample in each of the ${streams.length} streams.`,
      )
    }
    starts.push(starts[id] + Math.max(...data.map(({ samples }) => samples)))
  })
  const sweepEnd = starts[sequences.length]
  return {
    streams,
    at(position) {
      const id = firstIndexWhere(sequences.length, (index) => starts[index] >= position)
      if (id === sequences.length) return null
      return { position: starts[id], samples: starts[id + 1] - starts[id], id, first: 0, chunk: id, sweepEnd }
    },
    load: (id) => sequences[id].data,
    keyOf: sequences.every(({ key }) => key !== undefined) ? (id) => sequences[id].key as string : undefined,
  }
}
