import type { Precision } from '../schema/device.ts'

export type DataType = Precision | 'int32'
export type FloatArray = Float32Array | Float64Array
export type HostArray = FloatArray | Int32Array

export const hostArrayTypes = { float32: Float32Array, float64: Float64Array, int32: Int32Array } as const
const dataTypeCodes: Readonly<Record<DataType, number>> = { float32: 0, float64: 1, int32: 2 }

export function bytesPerElement(dataType: DataType): number {
  return hostArrayTypes[dataType].BYTES_PER_ELEMENT
}

export interface DeviceMemory {
  /** Returns a handle to uninitialised memory. */
  allocate(bytes: number): number
  release(handle: number): void
  /** From pinned memory the copy may still be running on return; it ends before any later call that returns data. */
  upload(from: HostArray, to: Tensor): void
  download(from: Tensor, to: HostArray): void
}

const forgotten = new FinalizationRegistry<() => void>((release) => release())

/** A block of a device's memory. It is released by `dispose`, with its device, or failing those by the collector. */
export class Storage {
  readonly handle: number

  constructor(
    readonly device: DeviceMemory,
    readonly bytes: number,
  ) {
    this.handle = device.allocate(bytes)
    forgotten.register(this, device.release.bind(device, this.handle), this)
  }

  dispose(): void {
    forgotten.unregister(this)
    this.device.release(this.handle)
  }
}

/** A row-major matrix in a device's memory. A minibatch has one row a frame: row = step * channels + channel. */
export class Tensor {
  constructor(
    readonly storage: Storage,
    readonly dataType: DataType,
    readonly rows: number,
    readonly cols: number,
    readonly byteOffset = 0,
    /** Elements from one row to the next. */
    readonly stride = cols,
  ) {}

  /** The addon's view of the tensor: one property read in place of six. */
  get descriptor(): Float64Array {
    descriptor[0] = this.storage.handle
    descriptor[1] = dataTypeCodes[this.dataType]
    descriptor[2] = this.byteOffset
    descriptor[3] = this.rows
    descriptor[4] = this.cols
    descriptor[5] = this.stride
    return descriptor
  }

  get size(): number {
    return this.rows * this.cols
  }

  /** A view of `count` rows, `step` apart. */
  rowRange(first: number, count: number, step = 1): Tensor {
    checkRange('rows', first, count === 0 ? 0 : (count - 1) * step + 1, this.rows)
    return this.view(count, this.cols, first * this.stride, this.stride * step)
  }

  columnRange(first: number, count: number): Tensor {
    checkRange('columns', first, count, this.cols)
    return this.view(this.rows, count, first, this.stride)
  }

  /** The same elements in another shape. The rows must lie end to end. */
  reshape(rows: number, cols: number): Tensor {
    if (rows * cols !== this.size || (this.rows > 1 && this.stride !== this.cols)) {
      throw new RangeError(
        `reshape: ${this.rows} x ${this.cols} (stride ${this.stride}) cannot be viewed as ${rows} x ${cols}.`,
      )
    }
    return this.view(rows, cols, 0, cols)
  }

  /** Copies `size` elements of the tensor's own type from the host. */
  write(values: HostArray): this {
    this.storage.device.upload(values, this)
    return this
  }

  /** Copies the elements to the host, row by row. */
  read(): HostArray
  read<Into extends HostArray>(into: Into): Into
  read(into: HostArray = new hostArrayTypes[this.dataType](this.size)): HostArray {
    this.storage.device.download(this, into)
    return into
  }

  /** Releases the memory under this tensor and all its views. */
  dispose(): void {
    this.storage.dispose()
  }

  private view(rows: number, cols: number, offset: number, stride: number): Tensor {
    const byteOffset = this.byteOffset + offset * bytesPerElement(this.dataType)
    return new Tensor(this.storage, this.dataType, rows, cols, byteOffset, stride)
  }
}

/** Shared by all tensors: the addon copies it out before it looks at the next. */
const descriptor = new Float64Array(6)

function checkRange(what: string, first: number, count: number, size: number): void {
  if (first < 0 || count < 0 || first + count > size) {
    throw new RangeError(`A view of ${what} ${first} to ${first + count} does not fit a tensor with ${size}.`)
  }
}
