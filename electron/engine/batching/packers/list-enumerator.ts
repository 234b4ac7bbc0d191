import { firstIndexWhere } from '../timeline.ts'
import { stackedFrames } from '../../schema/job/reader.ts'
import { sampleSize, type SequenceData, type SequenceEnumerator, type StreamDescription } from './streams.ts'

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
    data.forEach((sequence, stream) => checkFrames(sequence, streams[stream], id))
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

function checkFrames(sequence: SequenceData, { name, shape }: StreamDescription, id: number): void {
  const known = shape ?? sequence.shape
  if ('indices' in sequence || !known) return
  const { values, context = [0, 0] } = sequence
  const dim = sampleSize(known) / stackedFrames(context)
  if (!Number.isInteger(dim) || values.length === 0 || values.length % dim !== 0) {
    throw new RangeError(
      `In stream "${name}", sequence ${id} has ${values.length} values, which are not whole frames of ${dim}.`,
    )
  }
}
