import type { Precision } from '../../schema/device.ts'
import type { NativeDevice } from '../addon.ts'
import { bytesPerElement, type DataType, hostArrayTypes, Storage, Tensor } from '../tensor.ts'

/** Makes the same made-up inputs on any device and in either precision. Closing the device releases them. */
export class Workbench {
  private state = 1

  constructor(
    readonly kernels: NativeDevice,
    readonly precision: Precision,
  ) {}

  /** Park and Miller's generator. */
  below(bound: number): number {
    this.state = (this.state * 48271) % 2147483647
    return this.state % bound
  }

  integers(count: number, bound: number): Int32Array {
    return Int32Array.from({ length: count }, () => this.below(bound))
  }

  /** Within `spread` of 0. With a power of two there, they have so few digits that even TF32 holds them exactly. */
  random(rows: number, cols: number, spread = 1): Tensor {
    const values = Array.from({ length: rows * cols }, () => (this.below(1025) / 512 - 1) * spread)
    return this.tensor(values, rows, cols)
  }

  /** Full of NaN, so that an element that a kernel misses shows. */
  output(rows: number, cols: number): Tensor {
    return this.tensor(new Array<number>(rows * cols).fill(NaN), rows, cols)
  }

  column(values: ArrayLike<number>): Tensor {
    return this.tensor(values, values.length, 1, 'int32')
  }

  tensor(values: ArrayLike<number>, rows: number, cols: number, dataType: DataType = this.precision): Tensor {
    const storage = new Storage(this.kernels, rows * cols * bytesPerElement(dataType))
    const host = new hostArrayTypes[dataType](values.length)
    host.set(values)
    return new Tensor(storage, dataType, rows, cols).write(host)
  }
}

/** Runs a kernel or two, and returns everything that they made. */
export interface Probe {
  readonly kernel: string
  run(bench: Workbench): readonly (Tensor | ArrayLike<number>)[]
  /** Worked out on paper. Without it, the reference back end gives the answer. */
  readonly answer?: readonly number[]
}
