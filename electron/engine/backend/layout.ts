import type { RowSpan } from './sequence-kernels.ts'

/**
 * One sequence's place in a minibatch: steps `begin` up to `end` of a channel. A negative `begin` means that it
 * began in an earlier minibatch; an `end` past the last step, that it goes on in the next.
 */
export interface SequenceSpan {
  readonly id: number
  readonly channel: number
  readonly begin: number
  readonly end: number
}

/** Channels by time steps, as plain data. Row = step * channels + channel. A cell in no sequence is a gap. */
export interface Layout {
  readonly channels: number
  readonly steps: number
  readonly sequences: readonly SequenceSpan[]
}

export function rowCount(layout: Layout): number {
  return layout.channels * layout.steps
}

/** The rows of the part of a sequence that lies in this minibatch. */
export function rowSpanOf(layout: Layout, sequence: SequenceSpan): RowSpan {
  const begin = Math.max(sequence.begin, 0)
  const frames = Math.min(sequence.end, layout.steps) - begin
  return { firstRow: begin * layout.channels + sequence.channel, rowStep: layout.channels, frames }
}

/** Cells that are not gaps. */
export function frameCount(layout: Layout): number {
  return layout.sequences.reduce((sum, sequence) => sum + rowSpanOf(layout, sequence).frames, 0)
}

/** One whole sequence alone. */
export function layoutOfOne(frames: number): Layout {
  return { channels: 1, steps: frames, sequences: [{ id: 0, channel: 0, begin: 0, end: frames }] }
}

let lastFrameLayout: Layout | undefined

/** Frames that are each a sequence of their own. Nearly all minibatches have one size, so they share one layout. */
export function layoutOfFrames(frames: number): Layout {
  if (lastFrameLayout?.channels !== frames) {
    const sequences = Array.from({ length: frames }, (_, id) => ({ id, channel: id, begin: 0, end: 1 }))
    lastFrameLayout = { channels: frames, steps: 1, sequences }
  }
  return lastFrameLayout
}
