import type { Device } from './device.ts'
import { bytesPerElement, type DataType, type Storage, Tensor } from './tensor.ts'

const alignmentBytes = 256
const leastBlockBytes = 1 << 20
/** Spare room, so that a slightly longer minibatch does not grow the arena again. */
const headroom = 1.25

/** Memory for one step's tensors, handed out in order and taken back all at once. Once warm it allocates nothing. */
export class Arena {
  private blocks: Storage[] = []
  private usedInLastBlock = 0
  private usedInStep = 0

  constructor(readonly device: Device) {}

  /** An uninitialised tensor, valid until the next `reset`. */
  tensor(rows: number, cols: number, dataType: DataType): Tensor {
    const bytes = Math.ceil((rows * cols * bytesPerElement(dataType)) / alignmentBytes) * alignmentBytes
    let block = this.blocks.at(-1)
    if (!block || this.usedInLastBlock + bytes > block.bytes) {
      block = this.device.allocate(Math.max(bytes, leastBlockBytes))
      this.blocks.push(block)
      this.usedInLastBlock = 0
    }
    const tensor = new Tensor(block, dataType, rows, cols, this.usedInLastBlock)
    this.usedInLastBlock += bytes
    this.usedInStep += bytes
    return tensor
  }

  reset(): void {
    if (this.blocks.length > 1) {
      const bytes = Math.ceil(this.usedInStep * headroom)
      this.dispose()
      this.blocks.push(this.device.allocate(bytes))
    }
    this.usedInLastBlock = 0
    this.usedInStep = 0
  }

  dispose(): void {
    for (const block of this.blocks) block.dispose()
    this.blocks = []
  }
}
