/** Hands out the memory that a stream's minibatches are packed into. */
export interface MemoryProvider {
  allocate(bytes: number): SharedArrayBuffer
  free(buffer: SharedArrayBuffer): void
}

/** Ordinary memory, left to the collector. */
export const heapMemory: MemoryProvider = {
  allocate: (bytes) => new SharedArrayBuffer(bytes),
  free: () => {},
}

/** Memory that `pin` page-locks while it is in use. `pin` returns the way to undo that. */
export function pinnedMemory(pin: (buffer: SharedArrayBuffer) => () => void): MemoryProvider {
  const unpins = new Map<SharedArrayBuffer, () => void>()
  return {
    allocate(bytes) {
      const buffer = new SharedArrayBuffer(bytes)
      unpins.set(buffer, pin(buffer))
      return buffer
    },
    free(buffer) {
      unpins.get(buffer)?.()
      unpins.delete(buffer)
    },
  }
}

/** Page-locking is slow, so a buffer that must grow takes room to spare. */
const headroom = 1.25
const pageBytes = 4096

/** One stream's memory for one minibatch. It is always freed by the provider that made it. */
export class StreamBuffer {
  private buffer: SharedArrayBuffer | null = null

  constructor(readonly provider: MemoryProvider) {}

  /** At least `bytes`. The contents are lost if it has to grow. */
  reserve(bytes: number): SharedArrayBuffer {
    if (this.buffer && this.buffer.byteLength >= bytes) return this.buffer
    const wanted = this.buffer ? bytes * headroom : bytes
    this.release()
    this.buffer = this.provider.allocate(Math.max(1, Math.ceil(wanted / pageBytes)) * pageBytes)
    return this.buffer
  }

  release(): void {
    if (this.buffer) this.provider.free(this.buffer)
    this.buffer = null
  }
}
