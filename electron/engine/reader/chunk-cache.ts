import type { Chunk } from './chunks.ts'
import { firstIndexWhere } from './timeline.ts'

/** Holds whole chunks, up to a window of frames, and reads each when it is first asked for or there is time. */
export class ChunkCache<Item> {
  /** By utterance. */
  private readonly items: (Item | undefined)[]
  /** Oldest first. */
  private readonly resident = new Set<number>()
  private residentFrames = 0
  private wanted = new Set<number>()
  /** Utterances still in use after their chunk has gone, from this minibatch and the one before. */
  private stragglers = new Map<number, Item>()
  private olderStragglers = new Map<number, Item>()

  constructor(
    private readonly chunks: readonly Chunk[],
    private readonly windowFrames: number,
    private readonly read: (utterance: number) => Item,
  ) {
    this.items = new Array<undefined>(chunks.reduce((sum, chunk) => sum + chunk.utterances, 0)).fill(
      undefined,
    )
  }

  get frames(): number {
    return this.residentFrames
  }

  /** The chunks of the window, in order of need. Others stay only while there is room. */
  want(chunks: Iterable<number>): void {
    this.wanted = new Set(chunks)
  }

  startMinibatch(): void {
    if (this.stragglers.size + this.olderStragglers.size === 0) return
    this.olderStragglers = this.stragglers
    this.stragglers = new Map()
  }

  get(utterance: number): Item {
    return this.items[utterance] ?? this.fetch(utterance)
  }

  /** Reads one wanted chunk ahead of need. False if all are in. */
  prefetch(): boolean {
    const chunk = [...this.wanted].find((wanted) => !this.resident.has(wanted))
    if (chunk !== undefined) this.admit(chunk)
    return chunk !== undefined
  }

  private fetch(utterance: number): Item {
    const chunk =
      firstIndexWhere(this.chunks.length, (next) => this.chunks[next].firstUtterance > utterance) - 1
    if (this.wanted.has(chunk)) {
      this.admit(chunk)
      return this.get(utterance)
    }
    const item = this.stragglers.get(utterance) ?? this.olderStragglers.get(utterance) ?? this.read(utterance)
    this.stragglers.set(utterance, item)
    return item
  }

  private admit(chunk: number): void {
    const { firstUtterance, utterances, frames } = this.chunks[chunk]
    for (const old of this.resident) {
      if (this.residentFrames + frames <= this.windowFrames) break
      if (!this.wanted.has(old)) this.evict(old)
    }
    const items = Array.from({ length: utterances }, (_, inChunk) => this.read(firstUtterance + inChunk))
    items.forEach((item, inChunk) => (this.items[firstUtterance + inChunk] = item))
    this.resident.add(chunk)
    this.residentFrames += frames
  }

  private evict(chunk: number): void {
    const { firstUtterance, utterances, frames } = this.chunks[chunk]
    this.items.fill(undefined, firstUtterance, firstUtterance + utterances)
    this.resident.delete(chunk)
    this.residentFrames -= frames
  }
}
