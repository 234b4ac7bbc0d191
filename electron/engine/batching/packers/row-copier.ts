import type { FloatArray } from '../../backend/tensor.ts'
import type { DenseSequence } from './streams.ts'

const rowsAtOnce = 64
const cacheLineBytes = 64
/** Below this many values, making a view to copy in bulk costs more than a loop. */
const leastBulkCopy = 64

/**
 * Shuffled frames each miss the cache, and that wait is most of a reader's time. So rows are copied in groups, and one
 * value of each cache line is fetched first, which overlaps the waits.
 */
class RowGroup {
  private readonly sources: FloatArray[] = []
  private readonly from: number[] = []
  private readonly to: number[] = []
  private count = 0

  constructor(
    private readonly out: FloatArray,
    private readonly size: number,
  ) {}

  add(values: FloatArray, from: number, to: number): void {
    this.sources[this.count] = values
    this.from[this.count] = from
    this.to[this.count] = to
    if (++this.count === rowsAtOnce) this.flush()
  }

  flush(): void {
    const { sources, from, to, count, out, size } = this
    const last = Math.min(size, leastBulkCopy) - 1
    const inLine = cacheLineBytes / out.BYTES_PER_ELEMENT
    const [second, third] = [Math.min(inLine, last), Math.min(2 * inLine, last)]
    let fetched = 0
    for (let row = 0; row < count; row++) {
      const values = sources[row]
      const at = from[row]
      fetched += values[at] + values[at + second] + values[at + third] + values[at + last]
    }
    // The copy overwrites this; it only keeps the compiler from dropping the reads.
    if (count > 0) out[to[0]] = fetched
    for (let row = 0; row < count; row++) copy(sources[row], from[row], out, to[row], size)
    this.count = 0
  }
}

/** Copies dense samples, with their context, into rows. */
export class RowCopier {
  private readonly singles: RowGroup
  private readonly pairs: RowGroup | undefined

  constructor(
    private readonly out: FloatArray,
    private readonly size: number,
  ) {
    this.singles = new RowGroup(out, size)
    if (out instanceof Float32Array && size % 2 === 0)
      this.pairs = new RowGroup(new Float64Array(out.buffer, out.byteOffset, out.length / 2), size / 2)
  }

  add({ values, pairs, context }: DenseSequence, sample: number, to: number): void {
    const { size } = this
    const dim = context ? (size / (1 + context[0] + context[1])) | 0 : size
    const from = (context ? sample - context[0] : sample) * dim
    if (pairs && this.pairs && from >= 0 && from + size <= 2 * pairs.length)
      return this.pairs.add(pairs, from >> 1, to >> 1)
    if (from >= 0 && from + size <= values.length) return this.singles.add(values, from, to)
    // Beyond a sequence's ends, its first or last frame stands in.
    for (let done = 0; done < size; done += dim) {
      copy(values, Math.max(0, Math.min(from + done, values.length - dim)), this.out, to + done, dim)
    }
  }

  flush(): void {
    this.singles.flush()
    this.pairs?.flush()
  }
}

/** `| 0` spares the loop its overflow checks. */
function copy(values: FloatArray, from: number, out: FloatArray, to: number, count: number): void {
  const end = (from + count) | 0
  if (count >= leastBulkCopy) return out.set(values.subarray(from, end), to)
  for (; ((from + 4) | 0) <= end; from = (from + 4) | 0, to = (to + 4) | 0) {
    out[to] = values[from]
    out[(to + 1) | 0] = values[(from + 1) | 0]
    out[(to + 2) | 0] = values[(from + 2) | 0]
    out[(to + 3) | 0] = values[(from + 3) | 0]
  }
  while (from < end) out[to++] = values[from++]
}
