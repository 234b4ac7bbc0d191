import type { Chunk } from '../corpus/index/chunks.ts'
import { firstIndexWhere } from './timeline.ts'
import type { Allocate } from '../corpus/utterance-loader.ts'

export interface ChunkCacheOptions<Item> {
  readonly chunks: readonly Chunk[]
  readonly windowFrames: number
  /** The most that `read` asks `allocate` for, for each frame. */
  readonly valuesPerFrame: number
  readonly read: (utterance: number, allocate?: Allocate) => Item
}

/** Chunks differ a little in size; with this much to spare, one's memory nearly always suits the next. */
const slabHeadroom = 1.1

/**
 * Holds whole chunks, up to a window of frames, and reads each when it is first asked for or there is time.
 * A chunk's memory goes on to a later one: left to the collector, it would pile up and cost page faults.
 */
export class ChunkCache<Item> {
  /** By utterance. */
  private readonly items: (Item | undefined)[]
  /** Each chunk's memory, oldest first. */
  private readonly resident = new Map<number, Float32Array>()
  private readonly freeSlabs: Float32Array[] = []
  private wanted = new Set<number>()
  /** Utterances in use outside the window, from this minibatch and the one before. */
  private stragglers = new Map<number, Item>()
  private olderStragglers = new Map<number, Item>()

  constructor(private readonly options: ChunkCacheOptions<Item>) {
    const count = options.chunks.reduce((sum, chunk) => sum + chunk.utterances, 0)
    this.items = new Array<undefined>(count).fill(undefined)
  }

  /** Names the window's chunks, in order of need. Others stay while there is room; items of those that go become invalid. */
  want(wanted: Iterable<number>): void {
    const { chunks, windowFrames } = this.options
    this.wanted = new Set(wanted)
    let frames = 0
    for (const chunk of new Set([...this.wanted, ...this.resident.keys()])) frames += chunks[chunk].frames
    for (const [chunk, slab] of this.resident) {
      if (frames <= windowFrames) break
      if (this.wanted.has(chunk)) continue
      const { firstUtterance, utterances } = chunks[chunk]
      this.items.fill(undefined, firstUtterance, firstUtterance + utterances)
      this.resident.delete(chunk)
      this.freeSlabs.push(slab)
      frames -= chunks[chunk].frames
    }
  }

  startMinibatch(): void {
    if (this.stragglers.size + this.olderStragglers.size === 0) return
    this.olderStragglers = this.stragglers
    this.stragglers = new Map()
  }

  /** The same item each time, until the next `want` or `startMinibatch`. */
  get(utterance: number): Item {
    return this.items[utterance] ?? this.fetch(utterance)
  }

  /** Reads one wanted chunk ahead of need. False if all are in. */
  prefetch(): boolean {
    for (const chunk of this.wanted) {
      if (this.resident.has(chunk)) continue
      this.admit(chunk)
      return true
    }
    return false
  }

  private fetch(utterance: number): Item {
    const { chunks, read } = this.options
    const chunk = firstIndexWhere(chunks.length, (next) => chunks[next].firstUtterance > utterance) - 1
    if (this.wanted.has(chunk)) {
      this.admit(chunk)
      return this.get(utterance)
    }
    const item = this.stragglers.get(utterance) ?? this.olderStragglers.get(utterance) ?? read(utterance)
    this.stragglers.set(utterance, item)
    return item
  }

  private admit(chunk: number): void {
    const { chunks, valuesPerFrame, read } = this.options
    const { firstUtterance, utterances, frames } = chunks[chunk]
    const needed = frames * valuesPerFrame
    const free = this.freeSlabs.pop()
    const slab = free && free.length >= needed ? free : new Float32Array(Math.ceil(needed * slabHeadroom))
    let used = 0
    const allocate: Allocate = (length) => slab.subarray(used, (used += length))
    const items = Array.from({ length: utterances }, (_, inChunk) => read(firstUtterance + inChunk, allocate))
    items.forEach((item, inChunk) => (this.items[firstUtterance + inChunk] = item))
    this.resident.set(chunk, slab)
  }
}
