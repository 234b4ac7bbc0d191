// Under chunk subsets each rank has its own walk along the time line. Every rank plans all the walks, which needs
// only lengths; so all take the same number of steps, and one position serves them all.
import { InputError } from '../../schema/errors.ts'
import type { Lane, ReaderPosition } from '../../schema/job/reader.ts'
import { type FullConfig, type PackerConfig, shareOf } from './packer.ts'
import type { SequenceEnumerator, SequenceRef } from './streams.ts'

export interface HeldSequence {
  readonly ref: SequenceRef
  /** Samples delivered so far. */
  done: number
}

export class LaneWalk {
  readonly held: (HeldSequence | null)[]
  private next: number

  constructor(
    private readonly enumerator: SequenceEnumerator,
    private readonly end: number,
    readonly subset: number,
    readonly subsets: number,
    saved: Lane,
  ) {
    this.next = saved.next
    this.held = saved.held.map((slot) => {
      const ref = slot && enumerator.at(slot[0])
      if (slot && (ref?.position !== slot[0] || slot[1] > ref.samples)) throw misfit('corpus, seed or window')
      return slot && ref && { ref, done: slot[1] }
    })
  }

  /** The lane's next sequence in the epoch. */
  peek(): SequenceRef | null {
    while (this.next < this.end) {
      const ref = this.enumerator.at(this.next)
      if (!ref) break
      this.next = ref.position
      if (ref.position >= this.end) break
      if (ref.chunk % this.subsets === this.subset) return ref
      this.next += ref.samples
    }
    return null
  }

  fetch(): HeldSequence | null {
    const ref = this.peek()
    if (ref) this.next += ref.samples
    return ref && { ref, done: 0 }
  }

  get isDrained(): boolean {
    return !this.peek() && this.held.every((slot) => !slot || slot.done === slot.ref.samples)
  }

  save(): Lane {
    return { next: this.next, held: this.held.map((slot) => slot && [slot.ref.position, slot.done]) }
  }
}

/** `slots` are shared out among the lanes. */
export function openLanes(
  enumerator: SequenceEnumerator,
  config: FullConfig<PackerConfig>,
  slots: number,
): LaneWalk[] {
  const subsets = config.distribution === 'chunks' ? config.ranks : 1
  const { sample, lanes } = config.position ?? { sample: config.begin }
  if (lanes && lanes.length !== subsets) throw misfit('number of processes')
  return Array.from({ length: subsets }, (_, subset) => {
    const held = Array<null>(shareOf(slots, subset, subsets)).fill(null)
    const saved = lanes?.[subset] ?? { next: sample, held }
    if (saved.held.length !== held.length) throw misfit('number of channels')
    return new LaneWalk(enumerator, config.end, subset, subsets, saved)
  })
}

export function checkChannelsSuffice(
  channels: number,
  { ranks, distribution }: FullConfig<PackerConfig>,
): void {
  if (distribution === 'chunks' && channels < ranks) {
    throw new InputError(
      `${ranks} processes cannot share ${channels} channels. Raise the minibatch’s size, or set reader.distribution to split.`,
    )
  }
}

export function positionOf(walks: readonly LaneWalk[]): ReaderPosition {
  const lanes = walks.map((walk) => walk.save())
  return { sample: Math.min(...lanes.map((lane) => lane.next)), lanes }
}

export function endsSweep({ position, samples, sweepEnd }: SequenceRef): boolean {
  return position + samples === sweepEnd
}

function misfit(what: string): InputError {
  return new InputError(
    `The reading position was saved with another ${what}. Resume with the same, or start afresh.`,
  )
}
