import { type FloatArray, hostArrayTypes } from '../../backend/tensor.ts'
import type { Precision } from '../../schema/device.ts'
import { invalidArgument } from '../errors.ts'
import { checkedShape, describeShape, sameList, type Shape, totalSize } from '../shape.ts'

/** Compressed sparse columns. A column is one step: all of the static shape. */
export interface SparseData {
  readonly format: 'csc'
  readonly values: FloatArray
  readonly rowIndices: Int32Array
  /** One more than there are columns. */
  readonly columnStarts: Int32Array
}

/** Which steps are real. Its shape is [longest length, sequences]; 0 hides a step. */
export interface Mask {
  readonly shape: Shape
  readonly valid: Uint8Array
}

/** Host data for a variable, column-major. With a dynamic axis its shape is the static one + [longest length, sequences]. */
export class Value {
  readonly shape: Shape

  /** The data is not copied. */
  constructor(
    shape: Shape,
    readonly data: FloatArray | SparseData,
    public mask: Mask | null = null,
  ) {
    this.shape = checkedShape(shape)
    if (ArrayBuffer.isView(data) && data.length !== totalSize(shape)) {
      throw invalidArgument(
        `A value of shape ${describeShape(shape)} has ${totalSize(shape)} elements, but ${data.length} were given.`,
      )
    }
    if (
      mask &&
      (!sameList(mask.shape, shape.slice(shape.length - mask.shape.length)) ||
        mask.valid.length !== totalSize(mask.shape))
    ) {
      throw invalidArgument(
        `A mask of shape ${describeShape(mask.shape)} with ${mask.valid.length} entries does not match the last axes of ${describeShape(shape)}.`,
      )
    }
  }

  /** Each sequence holds its steps one after another. There is a mask if their lengths differ. */
  static ofSequences(
    stepShape: Shape,
    sequences: readonly ArrayLike<number>[],
    dataType: Precision = 'float32',
  ): Value {
    const size = totalSize(stepShape)
    const lengths = sequences.map(({ length }) => length / size)
    if (lengths.length === 0 || !lengths.every((length) => Number.isInteger(length) && length > 0)) {
      throw invalidArgument(
        `A value needs at least one sequence, each of one or more whole steps of ${size} elements.`,
      )
    }
    const longest = lengths.reduce((a, b) => Math.max(a, b))
    const data = new hostArrayTypes[dataType](size * longest * lengths.length)
    const valid = new Uint8Array(longest * lengths.length)
    sequences.forEach((sequence, index) => {
      data.set(sequence, index * longest * size)
      valid.fill(1, index * longest, index * longest + lengths[index])
    })
    const axes = [longest, lengths.length]
    return new Value([...stepShape, ...axes], data, valid.includes(0) ? { shape: axes, valid } : null)
  }

  get dataType(): Precision {
    const elements = ArrayBuffer.isView(this.data) ? this.data : this.data.values
    return elements instanceof Float64Array ? 'float64' : 'float32'
  }

  /** Every element, hidden steps included: the data itself, or sparse data written out. */
  toDense(): FloatArray {
    return ArrayBuffer.isView(this.data) ? this.data : expand(this.data, totalSize(this.shape), this.dataType)
  }

  /** Of each sequence, in steps. */
  lengths(): number[] {
    if (this.shape.length < 2)
      throw invalidArgument(`A value of shape ${describeShape(this.shape)} holds no sequences.`)
    const [longest, count] = this.shape.slice(-2)
    const { mask } = this
    if (mask && !sameList(mask.shape, [longest, count])) {
      throw invalidArgument(
        `A mask must have the shape [${longest}, ${count}] here, but has ${describeShape(mask.shape)}.`,
      )
    }
    return Array.from({ length: count }, (_, sequence) => {
      const valid = mask?.valid.subarray(sequence * longest, (sequence + 1) * longest)
      const length = valid?.indexOf(0) ?? -1
      if (length < 0) return longest
      if (length === 0 || valid?.subarray(length).some(Boolean)) {
        throw invalidArgument(
          `The mask hides step ${length} of sequence ${sequence}. It may hide only steps after a sequence's last.`,
        )
      }
      return length
    })
  }

  /** Each sequence without its hidden steps. */
  sequences(): FloatArray[] {
    const lengths = this.lengths()
    const size = totalSize(this.shape.slice(0, -2))
    const dense = this.toDense()
    const stride = dense.length / lengths.length
    return lengths.map((length, index) => dense.subarray(index * stride, index * stride + length * size))
  }
}

function expand(
  { format, values, rowIndices, columnStarts }: SparseData,
  size: number,
  dataType: Precision,
): FloatArray {
  if (format !== 'csc')
    throw invalidArgument(`Sparse data must be in CSC format, but is in "${String(format)}".`)
  const columns = columnStarts.length - 1
  const rows = size / columns
  const isSound =
    Number.isInteger(rows) &&
    rowIndices.length === values.length &&
    columnStarts[0] === 0 &&
    columnStarts[columns] === values.length &&
    columnStarts.every((start, column) => column === 0 || start >= columnStarts[column - 1]) &&
    rowIndices.every((row) => row >= 0 && row < rows)
  if (!isSound) {
    throw invalidArgument(
      'The CSC data is damaged: column starts must rise from 0 to the number of values, and row indices must lie in the shape.',
    )
  }
  const dense = new hostArrayTypes[dataType](size)
  for (let column = 0; column < columns; column++) {
    for (let entry = columnStarts[column]; entry < columnStarts[column + 1]; entry++) {
      dense[column * rows + rowIndices[entry]] += values[entry]
    }
  }
  return dense
}
