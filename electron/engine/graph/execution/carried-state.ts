import type { Device } from '../../backend/device.ts'
import { hostArrayTypes, type Tensor } from '../../backend/tensor.ts'
import type { Matrix } from '../../formats/matrix.ts'
import type { Precision } from '../../schema/device.ts'
import { invalidArgument } from '../errors.ts'

/** What one node hands to the next minibatch: the last `rows` rows of `earlier` followed by `current`. */
export interface Handover {
  readonly rows: number
  readonly earlier: Tensor | null
  readonly current: Tensor
  /** Whether any sequence goes on. */
  readonly isNeeded: boolean
}

/** The last steps of the previous minibatch, for sequences that were cut there (truncated BPTT). */
export class CarriedState {
  private readonly tensors = new Map<string, Tensor>()
  /** Memory outlives its contents, so that sequences which all end together cost no allocation. */
  private readonly valid = new Set<string>()

  constructor(
    private readonly device: Device,
    private readonly precision: Precision,
  ) {}

  /** A copy on the host, for a checkpoint. */
  read(): Record<string, Matrix> {
    const state: Record<string, Matrix> = {}
    for (const [name, tensor] of this.tensors) {
      if (!this.valid.has(name)) continue
      const data = tensor.read(new hostArrayTypes[this.precision](tensor.size))
      state[name] = { rows: tensor.rows, cols: tensor.cols, data }
    }
    return state
  }

  /** Takes what `read` gave, from a plan of the same graph. */
  restore(state: Readonly<Record<string, Matrix>>): void {
    this.valid.clear()
    for (const [name, { rows, cols, data }] of Object.entries(state)) {
      this.slot(name, rows, cols).write(new hostArrayTypes[this.precision](data))
    }
  }

  copyInto(name: string, out: Tensor): Tensor {
    const tensor = this.valid.has(name) ? this.tensors.get(name) : undefined
    if (tensor?.rows !== out.rows || tensor.cols !== out.cols) {
      throw invalidArgument(
        `A sequence began in an earlier minibatch, but "${name}" has no state from one with as many channels. ` +
          'Feed truncated minibatches in order, or restore the carried state.',
      )
    }
    this.device.kernels.scale(tensor, 1, out, false)
    return out
  }

  keep(handovers: ReadonlyMap<string, Handover>): void {
    const { kernels } = this.device
    this.valid.clear()
    for (const [name, { rows, earlier, current, isNeeded }] of handovers) {
      if (!isNeeded) continue
      const slot = this.slot(name, rows, current.cols)
      const fresh = Math.min(rows, current.rows)
      const old = rows - fresh
      kernels.scale(current.rowRange(current.rows - fresh, fresh), 1, slot.rowRange(old, fresh), false)
      if (old > 0 && earlier) kernels.scale(earlier.rowRange(fresh, old), 1, slot.rowRange(0, old), false)
    }
  }

  dispose(): void {
    for (const tensor of this.tensors.values()) tensor.dispose()
    this.tensors.clear()
    this.valid.clear()
  }

  private slot(name: string, rows: number, cols: number): Tensor {
    let tensor = this.tensors.get(name)
    if (tensor?.rows !== rows || tensor.cols !== cols) {
      tensor?.dispose()
      tensor = this.device.zeros(rows, cols, this.precision)
      this.tensors.set(name, tensor)
    }
    this.valid.add(name)
    return tensor
  }
}
