// Every packer reduces a minibatch to a source for each row. The writers here then fill a stream's buffer.
import { bytesPerElement, type FloatArray, hostArrayTypes } from '../../backend/tensor.ts'
import type { Precision } from '../../schema/device.ts'
import { type Layout, rowCount, rowSpanOf } from '../../backend/layout.ts'
import type { RowTable } from '../../backend/reader-kernels.ts'
import type { StreamBuffer } from './buffers.ts'
import { RowCopier } from './row-copier.ts'
import type { SequenceData, SparseSamples, SparseSequence } from './streams.ts'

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

function emptyRows(rows: number): RowSources {
  return {
    ids: new Int32Array(rows).fill(-1),
    samples: new Int32Array(rows),
    data: new Array<undefined>(rows).fill(undefined),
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
  const copies = new RowCopier(out, size)
  for (let row = 0; row < rows.ids.length; row++) {
    const sequence = rows.data[row]?.[stream]
    const sample = rows.samples[row]
    if (sequence && !('indices' in sequence)) {
      copies.add(sequence, sample, row * size)
      continue
    }
    out.fill(0, row * size, (row + 1) * size)
    if (!sequence) continue
    const end = entryStart(sequence, sample + 1)
    for (let entry = entryStart(sequence, sample); entry < end; entry++) {
      out[row * size + checkedIndex(job, sequence.indices[entry])] = sequence.values?.[entry] ?? 1
    }
  }
  copies.flush()
  return out
}

export function writeGathered(
  { rows: { ids, samples }, size, buffer }: StreamJob,
  gatherer: Pick<RowTable, 'gather'>,
  isClasses: boolean,
): Float32Array | Int32Array {
  const length = ids.length * (isClasses ? 1 : size)
  const memory = buffer.reserve(4 * length)
  const out = isClasses ? new Int32Array(memory, 0, length) : new Float32Array(memory, 0, length)
  gatherer.gather(ids, samples, out)
  return out
}

/** A gap's sample is number 0. */
const gapClass = Int32Array.of(-1)

export function writeClasses(job: StreamJob): Int32Array {
  const { data, samples } = job.rows
  const out = new Int32Array(job.buffer.reserve(data.length * 4), 0, data.length)
  const { stream } = job
  const { length } = data
  // Three plain loops: with nothing else in the middle one, its reads can wait for memory side by side.
  const sources = new Array<Int32Array>(length)
  for (let row = 0; row < length; row++) {
    sources[row] = (data[row]?.[stream] as SparseSequence | undefined)?.indices ?? gapClass
  }
  for (let row = 0; row < length; row++) out[row] = sources[row][samples[row]]
  for (let row = 0; row < length; row++) if (sources[row] !== gapClass) checkedIndex(job, out[row])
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
        indices[written] = checkedIndex(job, sequence.indices[entry])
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

function checkedIndex(job: StreamJob, index: number): number {
  if (index >= 0 && index < job.size) return index
  throw new RangeError(`Stream "${job.name}" has index ${index} in a sample of size ${job.size}.`)
}
