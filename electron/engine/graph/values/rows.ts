// Between a Value's padded sequences and a minibatch's rows.
import { type FloatArray, hostArrayTypes } from '../../backend/tensor.ts'
import { type Layout, rowCount } from '../../backend/layout.ts'
import type { Precision } from '../../schema/device.ts'
import { forEachFrame } from '../layouts.ts'
import { type Shape, totalSize } from '../shape.ts'
import { Value } from './value.ts'

/** First fit into channels as long as the longest sequence. A sequence's id is its place in the list. */
export function packedLayout(lengths: readonly number[]): Layout {
  const steps = lengths.reduce((a, b) => Math.max(a, b), 0)
  const used: number[] = []
  const sequences = lengths.map((length, id) => {
    let channel = used.findIndex((taken) => taken + length <= steps)
    if (channel < 0) channel = used.push(0) - 1
    const begin = used[channel]
    used[channel] += length
    return { id, channel, begin, end: begin + length }
  })
  return { channels: used.length, steps, sequences }
}

export function lengthsIn(layout: Layout): number[] {
  return layout.sequences.map(({ begin, end }) => end - begin)
}

/** Gaps are 0, whatever the value holds under its mask. */
export function rowsOf(value: Value, layout: Layout): FloatArray {
  const size = totalSize(value.shape.slice(0, -2))
  const sequences = value.sequences()
  const rows = new hostArrayTypes[value.dataType](rowCount(layout) * size)
  forEachFrame(layout, (row, step, { id, begin }) => {
    const first = (step - begin) * size
    rows.set(sequences[id].subarray(first, first + size), row * size)
  })
  return rows
}

export function valueOfRows(rows: FloatArray, shape: Shape, layout: Layout, dataType: Precision): Value {
  const size = totalSize(shape)
  const sequences = lengthsIn(layout).map((length) => new hostArrayTypes[dataType](length * size))
  forEachFrame(layout, (row, step, { id, begin }) =>
    sequences[id].set(rows.subarray(row * size, (row + 1) * size), (step - begin) * size),
  )
  return Value.ofSequences(shape, sequences, dataType)
}
