// Every packer reduces a minibatch to a source for each row. The writers here then fill a stream's buffer.
import { bytesPerElement, type FloatArray, hostArrayTypes } from '../../backend/tensor.ts'
import type { Precision } from '../../schema/device.ts'
import { type Layout, rowCount, rowSpanOf } from '../layout.ts'
import type { StreamBuffer } from './buffers.ts'
import type { DenseSequence, SequenceData, SparseSamples, SparseSequence } from './streams.ts'

export interface RowSources {
  /** The enumerator's id of each row's sequence; -1 in gaps. */
  readonly ids: Int32Array
  readonly samples: Int32Array
  /** That sequence's data in all streams. */
  readonly data: (readonly SequenceData[] | undefined)[]
}

export interface LoadedSequence {
  readonly id: number
  readonly first: number
  readonly data: readonly SequenceData[]
}

export function emptyRows(rows: number): RowSources {
  return {
    ids: new Int32Array(rows).fill(-1),
    samples: new Int32Array(rows),
    data: new Array<undefined>(rows),
  }
}

/** `sequences` is indexed by the layout's ids. `unbroken` gives a binary stream's order, channel after channel. */
export function rowsOfLayout(
  layout: Layout,
  sequences: readonly LoadedSequence[],
  unbroken = false,
): RowSources {
  const rows = emptyRows(rowCount(layout))
  for (const span of layout.sequences) {
    const { id, first, data } = sequences[span.id]
    const { firstRow, rowStep, frames } = rowSpanOf(layout, span)
    const firstSample = first + Math.max(0, -span.begin)
    for (let step = 0; step < frames; step++) {
      const row = unbroken ? span.channel * layout.steps + step : firstRow + step * rowStep
      rows.ids[row] = id
      rows.samples[row] = firstSample + step
      rows.data[row] = data
    }
  }
  return rows
}

/** One stream of a minibatch, and where it goes. */
export interface StreamJob {
  readonly name: string
  /** Its place among the streams. */
  readonly stream: number
  readonly size: number
  readonly precision: Precision
  readonly rows: RowSources
  readonly buffer: StreamBuffer
}

function floatsIn(buffer: ArrayBufferLike, precision: Precision, offset: number, length: number): FloatArray {
  return new hostArrayTypes[precision](buffer as ArrayBuffer, offset, length)
}

export function writeDense(job: StreamJob): FloatArray {
  const { stream, size, precision, rows } = job
  const length = rows.ids.length * size
  const out = floatsIn(job.buffer.reserve(length * bytesPerElement(precision)), precision, 0, length)
  for (let row = 0, at = 0; row < rows.ids.length; row++, at += size) {
    const sequence = rows.data[row]?.[stream]
    if (sequence && !('indices' in sequence)) {
      copyStacked(sequence, rows.samples[row], out, at, size)
      continue
    }
    out.fill(0, at, at + size)
    if (!sequence) continue
    const end = entryStart(sequence, rows.samples[row] + 1)
    for (let entry = entryStart(sequence, rows.samples[row]); entry < end; entry++) {
      out[at + checkedIndex(job, sequence, entry)] = sequence.values?.[entry] ?? 1
    }
  }
  return out
}

/** Beyond a sequence's ends, its first or last frame stands in. */
export function copyStacked(
  { values, context }: DenseSequence,
  sample: number,
  out: FloatArray,
  at: number,
  size: number,
): void {
  const stacked = context ? 1 + context[0] + context[1] : 1
  const dim = size / stacked
  const from = (sample - (context?.[0] ?? 0)) * dim
  if (from >= 0 && from + size <= values.length) return copy(values, from, out, at, size)
  for (let done = 0; done < size; done += dim) {
    copy(values, Math.max(0, Math.min(from + done, values.length - dim)), out, at + done, dim)
  }
}

/** Below this many values, making a view to copy in bulk costs more than a loop. */
const leastBulkCopy = 64

function copy(values: FloatArray, from: number, out: FloatArray, at: number, count: number): void {
  if (count >= leastBulkCopy) return out.set(values.subarray(from, from + count), at)
  for (let index = 0; index < count; index++) out[at + index] = values[from + index]
}

export function writeClasses(job: StreamJob): Int32Array {
  const { stream, rows } = job
  const out = new Int32Array(job.buffer.reserve(rows.ids.length * 4), 0, rows.ids.length)
  for (let row = 0; row < out.length; row++) {
    const sequence = rows.data[row]?.[stream] as SparseSequence | undefined
    out[row] = sequence ? checkedIndex(job, sequence, rows.samples[row]) : -1
  }
  return out
}

const maxEntries = 2 ** 31 - 1
const countBytes = 8

export function writeSparse(job: StreamJob): SparseSamples {
  const { stream, precision, rows } = job
  const sequences = Array.from(rows.data, (data) => data?.[stream] as SparseSequence | undefined)
  const entriesOf = (sequence: SparseSequence | undefined, row: number): number =>
    sequence ? entryStart(sequence, rows.samples[row] + 1) - entryStart(sequence, rows.samples[row]) : 0
  const entries = sequences.reduce((sum, sequence, row) => sum + entriesOf(sequence, row), 0)
  if (entries > maxEntries) {
    throw new RangeError(
      `Stream "${job.name}" has ${entries} sparse entries in one minibatch; the limit is ${maxEntries}. Use a smaller minibatch.`,
    )
  }
  const indicesAt = countBytes + entries * bytesPerElement(precision)
  const startsAt = indicesAt + entries * 4
  const byteLength = startsAt + (sequences.length + 1) * 4
  const buffer = job.buffer.reserve(byteLength)
  new DataView(buffer).setBigUint64(0, BigInt(entries), true)
  const values = floatsIn(buffer, precision, countBytes, entries)
  const indices = new Int32Array(buffer, indicesAt, entries)
  const starts = new Int32Array(buffer, startsAt, sequences.length + 1)
  let written = (starts[0] = 0)
  sequences.forEach((sequence, row) => {
    if (sequence) {
      const end = entryStart(sequence, rows.samples[row] + 1)
      for (let entry = entryStart(sequence, rows.samples[row]); entry < end; entry++) {
        indices[written] = checkedIndex(job, sequence, entry)
        values[written++] = sequence.values?.[entry] ?? 1
      }
    }
    starts[row + 1] = written
  })
  return { bytes: new Uint8Array(buffer, 0, byteLength), values, indices, starts }
}

function entryStart(sequence: SparseSequence, sample: number): number {
  return sequence.starts ? sequence.starts[sample] : sample
}

function checkedIndex(job: StreamJob, sequence: SparseSequence, entry: number): number {
  const index = sequence.indices[entry]
  if (index >= 0 && index < job.size) return index
  throw new RangeError(`Stream "${job.name}" has index ${index} in a sample of size ${job.size}.`)
}
