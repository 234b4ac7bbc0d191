import type { SegmentLattice } from '../../backend/sequence-kernels.ts'

/** Collects a lattice's arcs, in their final order, and gives equal segments one number. */
export class SegmentCollector {
  private readonly arcSegmentStart: Int32Array
  private readonly arcSegments: Int32Array
  private readonly segments: Int32Array
  /** Open addressing; a slot holds a segment's number plus one. */
  private readonly slots: Int32Array
  private arcs = 0
  private uses = 0
  private distinct = 0

  /** `mostUses` bounds the calls of `add`. */
  constructor(arcs: number, mostUses: number) {
    this.arcSegmentStart = new Int32Array(arcs + 1)
    this.arcSegments = new Int32Array(mostUses)
    this.segments = new Int32Array(3 * mostUses)
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(2 * mostUses + 2)))
  }

  /** Appends a segment to the current arc. */
  add(unit: number, firstFrame: number, frames: number): void {
    const { slots, segments } = this
    const hash =
      Math.imul(unit, 0x9e3779b1) ^ Math.imul(firstFrame, 0x85ebca6b) ^ Math.imul(frames, 0xc2b2ae35)
    let slot = (hash ^ (hash >>> 15)) & (slots.length - 1)
    for (; slots[slot] !== 0; slot = (slot + 1) & (slots.length - 1)) {
      const at = 3 * (slots[slot] - 1)
      if (segments[at] === unit && segments[at + 1] === firstFrame && segments[at + 2] === frames) break
    }
    if (slots[slot] === 0) {
      const at = 3 * this.distinct
      segments[at] = unit
      segments[at + 1] = firstFrame
      segments[at + 2] = frames
      slots[slot] = ++this.distinct
    }
    this.arcSegments[this.uses++] = slots[slot] - 1
  }

  endArc(): void {
    this.arcSegmentStart[++this.arcs] = this.uses
  }

  finish(): Pick<SegmentLattice, 'arcSegmentStart' | 'arcSegments' | 'segments'> {
    return {
      arcSegmentStart: this.arcSegmentStart,
      arcSegments: this.arcSegments.slice(0, this.uses),
      segments: this.segments.slice(0, 3 * this.distinct),
    }
  }
}

/** What the inspector draws beside a lattice's scores. */
export interface LatticeLabels {
  readonly nodeFrames: Int32Array
  /** An index into `wordNames`, or -1. */
  readonly arcWord: Int32Array
  readonly wordNames: readonly string[]
}

export interface LabelledLattice extends LatticeLabels {
  readonly lattice: SegmentLattice
}
