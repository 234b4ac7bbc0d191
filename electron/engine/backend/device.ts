import os from 'node:os'
import type { DeviceChoice } from '../schema/device.ts'
import { loadAddon, type NativeDevice } from './addon.ts'
import { chooseDevice } from './checks/choice.ts'
import type { Kernels } from './kernels.ts'
import { bytesPerElement, type DataType, type HostArray, Storage, Tensor } from './tensor.ts'

export interface DeviceOptions {
  /** Default: `auto`, which takes the GPU if there is one and it passes its checks. */
  readonly device?: DeviceChoice
  /** CPU threads. Default: one a core. */
  readonly threads?: number
}

/** A processor and its memory. Closing it releases all its tensors. */
export class Device {
  private readonly native: NativeDevice
  /** The collector must not free memory while it is page-locked. */
  private readonly pinned = new Set<Uint8Array>()

  /** Use `openDevice`. */
  constructor(
    readonly kind: string,
    readonly threads: number,
    /** What the user should be told, such as why `auto` passed a GPU over. */
    readonly notes: readonly string[] = [],
  ) {
    this.native = new (loadAddon().Device)(kind, threads)
  }

  /** For people: "CPU (AVX2, 2 threads)". */
  get description(): string {
    return this.native.describe()
  }

  /** @internal */
  get kernels(): Kernels {
    return this.native
  }

  /** @internal */
  allocate(bytes: number): Storage {
    return new Storage(this.native, bytes)
  }

  /** @internal A new tensor of zeros. */
  zeros(rows: number, cols: number, dataType: DataType): Tensor {
    const tensor = new Tensor(this.allocate(rows * cols * bytesPerElement(dataType)), dataType, rows, cols)
    this.native.fill(tensor, 0)
    return tensor
  }

  /** @internal A new tensor of the array's element type. */
  tensorOf(values: HostArray, rows: number, cols: number): Tensor {
    return new Tensor(this.allocate(values.byteLength), dataTypeOf(values), rows, cols).write(values)
  }

  /** @internal Page-locks host memory, so that uploads from it overlap compute. Returns the way to undo that. */
  pin(buffer: SharedArrayBuffer): () => void {
    const memory = new Uint8Array(buffer)
    this.native.pin(memory)
    this.pinned.add(memory)
    return () => {
      this.native.unpin(memory)
      this.pinned.delete(memory)
    }
  }

  /**
   * Lets products of float32 matrices round their operands to bfloat16 and sum in float32, where the hardware gains by
   * it: with AVX-512 BF16, or with cuBLAS. Returns whether they will.
   */
  allowBfloat16(isAllowed = true): boolean {
    return this.native.allowBfloat16(isAllowed)
  }

  /** Waits for all work given to the device. */
  synchronize(): void {
    this.native.synchronize()
  }

  close(): void {
    this.native.close()
    this.pinned.clear()
  }
}

export function dataTypeOf(values: HostArray): DataType {
  if (values instanceof Int32Array) return 'int32'
  return values instanceof Float32Array ? 'float32' : 'float64'
}

export function openDevice({
  device = 'auto',
  threads = os.availableParallelism(),
}: DeviceOptions = {}): Device {
  const { kind, notes } = device === 'auto' ? chooseDevice() : { kind: device, notes: [] }
  return new Device(kind, threads, notes)
}
