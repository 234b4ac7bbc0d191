import type { FloatArray } from '../../backend/tensor.ts'
import { stackedFrames } from '../../schema/job/reader.ts'
import type { DenseSequence } from './streams.ts'

const rowsAtOnce = 64
const floatsInCacheLine = 16
/** Below this many values, making a view to copy in bulk costs more than a loop. */
const leastBulkCopy = 64

/**
 * Copies dense samples, with their context, into rows. Shuffled frames each miss the cache, and that wait is most of
 * a reader's time. So rows go in groups, and one value of each cache line is fetched first, which overlaps the waits.
 */
export class RowCopier {
  private readonly sources: FloatArray[] = []
  private readonly from = new Int32Array(rowsAtOnce)
  private readonly to = new Int32Array(rowsAtOnce)
  private count = 0

  constructor(
    private readonly out: FloatArray,
    private readonly size: number,
  ) {}

  add({ values, context }: DenseSequence, sample: number, to: number): void {
    const { size } = this
    const dim = context ? (size / stackedFrames(context)) | 0 : size
    const from = (context ? sample - context[0] : sample) * dim
    if (from >= 0 && from + size <= values.length) {
      this.sources[this.count] = values
      this.from[this.count] = from
      this.to[this.count] = to
      if (++this.count === rowsAtOnce) this.flush()
      return
    }
    // Beyond a sequence's ends, its first or last frame stands in.
    for (let done = 0; done < size; done += dim) {
      copy(values, Math.max(0, Math.min(from + done, values.length - dim)), this.out, to + done, dim)
    }
  }

  flush(): void {
    const { sources, from, to, count, out, size } = this
    const last = Math.min(size, leastBulkCopy) - 1
    const [second, third] = [Math.min(floatsInCacheLine, last), Math.min(2 * floatsInCacheLine, last)]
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
