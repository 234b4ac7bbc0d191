import { InputError } from '../../schema/errors.ts'
import { type ByteSource, readRange, requireBytes } from './bytes.ts'
import { limits } from './limits.ts'

/** Reads little-endian values in sequence through a small window, so the file may be any size. */
export class ByteCursor {
  private window: Buffer = Buffer.alloc(0)
  /** Of the window. The compiler inlines its reads, unlike a Buffer's. */
  private view: DataView = new DataView(new ArrayBuffer(0))
  private windowOffset = 0
  private nextWindowBytes = 512

  constructor(
    readonly source: ByteSource,
    public offset = 0,
  ) {}

  get remaining(): number {
    return this.source.size - this.offset
  }

  error(message: string, offset = this.offset): InputError {
    return new InputError(message, { file: this.source.file, offset })
  }

  /** Moves past `length` bytes, and gives their place in the window. */
  private take(length: number): number {
    const at = this.offset - this.windowOffset
    if (at < 0 || at + length > this.window.length) return this.moveWindow(at, length)
    this.offset += length
    return at
  }

  private moveWindow(at: number, length: number): 0 {
    requireBytes(this.source, this.offset, length)
    // Reading on earns a larger window; hopping from header to header does not.
    const readsOn = at >= 0 && at <= this.window.length
    this.nextWindowBytes = readsOn ? Math.min(4 * this.nextWindowBytes, 1 << 16) : 512
    const size = Math.min(this.remaining, Math.max(length, this.nextWindowBytes))
    this.window = readRange(this.source, this.offset, size)
    this.view = new DataView(this.window.buffer)
    this.windowOffset = this.offset
    this.offset += length
    return 0
  }

  uint8(): number {
    const at = this.take(1)
    return this.window[at]
  }

  int32(): number {
    const at = this.take(4)
    return this.view.getInt32(at, true)
  }

  /** Exact up to 2^53. */
  int64(): number {
    const low = this.int32() >>> 0
    return this.int32() * 2 ** 32 + low
  }

  float32(): number {
    const at = this.take(4)
    return this.view.getFloat32(at, true)
  }

  float64(): number {
    const at = this.take(8)
    return this.view.getFloat64(at, true)
  }

  /** One character a byte. */
  ascii(length: number): string {
    const at = this.take(length)
    return this.window.toString('latin1', at, at + length)
  }

  /** Up to `length` characters, without moving. */
  peek(length: number): string {
    const text = this.ascii(Math.max(0, Math.min(length, this.remaining)))
    this.offset -= text.length
    return text
  }

  /** A copy that any typed array can view. */
  bytes(length: number): Buffer {
    const bytes = readRange(this.source, this.offset, length)
    this.offset += length
    return bytes
  }

  skip(length: number): void {
    requireBytes(this.source, this.offset, length)
    this.offset += length
  }

  /** The bytes before the next one that `ends` accepts, or before the end of the file. Valid until the next read. */
  until(ends: (byte: number) => boolean, most: number = limits.lineBytes): Buffer {
    const start = this.offset
    let length = 0
    while (this.remaining > 0 && !ends(this.uint8())) {
      if (++length > most) throw this.error(`this text is longer than the limit of ${most} bytes.`, start)
    }
    this.offset = start
    const at = this.take(length)
    return this.window.subarray(at, at + length)
  }
}
