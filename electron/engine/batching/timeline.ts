// The corpus repeated without end, each sweep in its own order.
//
// A sweep's chunks are cut into blocks of under half a window, and items are shuffled inside their block. One
// block is served while the next is read, so a window is all the memory needed. Each block has its own seed, so
// any position can be reached without replaying what came before it.
import { LRUCache } from 'lru-cache'
import type { ReaderConfig } from '../schema/job/reader.ts'
import type { Chunk } from '../corpus/index/chunks.ts'
import { newSampleRefs, type SampleRefs, type SequenceRef } from './packers/streams.ts'
import { countUpTo, type RandomBelow, randomFrom, shuffle } from '../backend/random.ts'

export interface TimelineOptions extends Pick<ReaderConfig, 'randomize' | 'window'> {
  readonly items: 'frames' | 'utterances'
  readonly seed: number
  /** Each run of this many utterances is sorted by length. */
  readonly bucket?: number
}

/** A chunk's number, and its place in a sweep's order. */
export interface PlacedChunk {
  readonly chunk: number
  readonly place: number
}

interface Block {
  readonly sweep: number
  /** Positions on the time line. */
  readonly begin: number
  readonly end: number
  readonly chunks: readonly PlacedChunk[]
}

/** A block's items in order. */
interface BlockOrder extends Block {
  /** Of each utterance, in the order of the block's chunks. */
  readonly utterances: Int32Array
  readonly chunkPlaces: Int32Array
  /** For each item, an index into those two. */
  readonly members: Int32Array
  /** For each item: a frame's number in its utterance, or an utterance's start in the block. */
  readonly offsets: Int32Array | Float64Array
}

/** Parallel lanes drift apart, so several blocks are in use at once. A block of frames is too large to keep many. */
const ordersKept = { frames: 2, utterances: 64 }
const sweepsKept = 4

export class Timeline {
  readonly sweepFrames: number
  private readonly sweeps = new LRUCache<number, Block[]>({
    max: sweepsKept,
    memoMethod: (sweep) => this.planSweep(sweep),
  })
  private readonly orders: LRUCache<number, BlockOrder>
  private current: BlockOrder | undefined

  constructor(
    private readonly utteranceFrames: ArrayLike<number>,
    private readonly chunks: readonly Chunk[],
    private readonly options: TimelineOptions,
  ) {
    this.sweepFrames = chunks.reduce((sum, chunk) => sum + chunk.frames, 0)
    this.orders = new LRUCache({
      max: ordersKept[options.items],
      memoMethod: (begin) => this.order(this.blockAt(begin)),
    })
  }

  /** The first item that starts at `position` or later. */
  at(position: number): SequenceRef {
    const order = this.orderAt(position)
    const offset = position - order.begin
    const isFrame = this.options.items === 'frames'
    const item = isFrame ? offset : firstIndexWhere(order.offsets.length, (i) => order.offsets[i] >= offset)
    if (item === order.members.length) return this.at(order.end)
    const member = order.members[item]
    const id = order.utterances[member]
    return {
      position: isFrame ? position : order.begin + order.offsets[item],
      samples: isFrame ? 1 : this.utteranceFrames[id],
      id,
      first: isFrame ? order.offsets[item] : 0,
      chunk: order.chunkPlaces[member],
      sweepEnd: (order.sweep + 1) * this.sweepFrames,
    }
  }

  /** `at` for many positions, where the items are frames. */
  framesIn(begin: number, end: number): SampleRefs {
    const refs = newSampleRefs(end - begin)
    const { ids, firsts, chunks } = refs
    for (let at = 0; at < ids.length;) {
      const order = this.orderAt(begin + at)
      const { members, offsets, utterances, chunkPlaces } = order
      for (
        let item = (begin + at - order.begin) | 0;
        item < members.length && at < ids.length;
        item++, at++
      ) {
        ids[at] = utterances[members[item]]
        firsts[at] = offsets[item]
        chunks[at] = chunkPlaces[members[item]]
      }
    }
    return refs
  }

  /** The chunks of the block at `position` and of the next, and where that first block ends. */
  windowAt(position: number): { chunks: PlacedChunk[]; validUntil: number } {
    const block = this.blockAt(position)
    return { chunks: [...block.chunks, ...this.blockAt(block.end).chunks], validUntil: block.end }
  }

  private orderAt(position: number): BlockOrder {
    if (!this.current || position < this.current.begin || position >= this.current.end) {
      const block = this.blockAt(position)
      this.current = this.orders.memo(block.begin)
    }
    return this.current
  }

  private blockAt(position: number): Block {
    const sweep = Math.floor(position / this.sweepFrames)
    const blocks = this.sweeps.memo(sweep)
    return blocks[firstIndexWhere(blocks.length, (block) => blocks[block].end > position)]
  }

  private planSweep(sweep: number): Block[] {
    const { randomize, window, seed } = this.options
    const random = randomFrom(seed, sweep)
    const order = countUpTo(this.chunks.length)
    if (randomize === 'block') shuffle(order, random)
    const limit = randomize === 'none' ? 0 : window / 2
    const sweepEnd = (sweep + 1) * this.sweepFrames
    const blocks: Block[] = []
    for (let place = 0, begin = sweep * this.sweepFrames; place < order.length;) {
      // Even shares, so that the last block is not a sliver that mixes nothing.
      let aim = (sweepEnd - begin) / Math.ceil((sweepEnd - begin) / limit)
      // A rolling window keeps the chunks' order, so it moves the cuts from sweep to sweep instead.
      if (randomize === 'rolling' && place === 0 && this.sweepFrames > limit) aim = random(aim)
      const chunks: PlacedChunk[] = []
      let frames = 0
      do {
        chunks.push({ chunk: order[place], place })
        frames += this.chunks[order[place++]].frames
      } while (place < order.length && frames < aim && frames + this.chunks[order[place]].frames < limit)
      blocks.push({ sweep, begin, end: begin + frames, chunks })
      begin += frames
    }
    return blocks
  }

  private order(block: Block): BlockOrder {
    const count = block.chunks.reduce((sum, { chunk }) => sum + this.chunks[chunk].utterances, 0)
    const utterances = new Int32Array(count)
    const chunkPlaces = new Int32Array(count)
    let member = 0
    for (const { chunk, place } of block.chunks) {
      for (let inChunk = 0; inChunk < this.chunks[chunk].utterances; inChunk++, member++) {
        utterances[member] = this.chunks[chunk].firstUtterance + inChunk
        chunkPlaces[member] = place
      }
    }
    const lengths = utterances.map((utterance) => this.utteranceFrames[utterance])
    const random = randomFrom(this.options.seed, block.sweep, block.begin)
    const { members, offsets } =
      this.options.items === 'frames'
        ? this.orderFrames(lengths, block.end - block.begin, random)
        : this.orderUtterances(lengths, random)
    const { sweep, begin, end, chunks } = block
    return { sweep, begin, end, chunks, utterances, chunkPlaces, members, offsets }
  }

  /** How far an item may move. Only a chunk that is larger than half the window makes this bind. */
  private get reach(): number {
    return this.options.randomize === 'rolling' ? Math.max(1, Math.floor(this.options.window / 2)) : Infinity
  }

  private orderFrames(
    lengths: Int32Array,
    frames: number,
    random: RandomBelow,
  ): Pick<BlockOrder, 'members' | 'offsets'> {
    const members = new Int32Array(frames)
    const offsets = new Int32Array(frames)
    for (let member = 0, item = 0; member < lengths.length; member++) {
      for (let frame = 0; frame < lengths[member]; frame++, item++) {
        members[item] = member
        offsets[item] = frame
      }
    }
    if (this.options.randomize === 'none') return { members, offsets }
    const run = Math.min(this.reach, frames)
    for (let first = 0; first < frames; first += run) {
      shuffle(members.subarray(first, first + run), random, offsets.subarray(first, first + run))
    }
    return { members, offsets }
  }

  private orderUtterances(lengths: Int32Array, random: RandomBelow): Pick<BlockOrder, 'members' | 'offsets'> {
    const members = countUpTo(lengths.length)
    for (let first = 0, end = 0; first < members.length; first = end) {
      let frames = lengths[end++]
      while (end < members.length && frames + lengths[end] <= this.reach) frames += lengths[end++]
      const run = members.subarray(first, end)
      if (this.options.randomize !== 'none') shuffle(run, random)
      if (this.options.bucket) sortBuckets(run, lengths, this.options.bucket)
    }
    const offsets = new Float64Array(members.length)
    for (let item = 1; item < members.length; item++) {
      offsets[item] = offsets[item - 1] + lengths[members[item - 1]]
    }
    return { members, offsets }
  }
}

/** Rising and falling by turns, so that a minibatch that straddles two buckets still has like lengths. */
function sortBuckets(members: Int32Array, lengths: Int32Array, size: number): void {
  for (let first = 0, sign = 1; first < members.length; first += size, sign = -sign) {
    members.subarray(first, first + size).sort((a, b) => sign * (lengths[a] - lengths[b]))
  }
}

/** Binary search. `holds` must be false and then true; the result is `count` if it never holds. */
export function firstIndexWhere(count: number, holds: (index: number) => boolean): number {
  let low = 0
  for (let high = count; low < high;) {
    const middle = (low + high) >>> 1
    if (holds(middle)) high = middle
    else low = middle + 1
  }
  return low
}
