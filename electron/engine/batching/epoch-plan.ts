// Turns a stage's minibatch settings into one epoch's stretch of the time line, and its packer.
import { valueInEpoch } from '../schema/job/fields.ts'
import type { MinibatchConfig } from '../schema/job/reader.ts'
import type { EpochRequest } from './minibatch.ts'
import { FramePacker, type FramePackerConfig } from './packers/frame-packer.ts'
import type { PackerConfig } from './packers/packer.ts'
import { SequencePacker, type SequencePackerConfig } from './packers/sequence-packer.ts'
import { TruncatedPacker, type TruncatedPackerConfig } from './packers/truncated-packer.ts'
import type { Timeline } from './timeline.ts'

export const packerOfMode = { frames: FramePacker, utterances: SequencePacker, truncated: TruncatedPacker }

/** A request with its minibatch settings filled in. */
export type FullEpochRequest = Omit<EpochRequest, 'minibatch'> & { readonly minibatch: MinibatchConfig }

export interface EpochPlan {
  readonly config: (FramePackerConfig | SequencePackerConfig | TruncatedPackerConfig) & { begin: number }
  /** What all ranks together will be given. */
  readonly frames: number
}

export function planEpoch(
  request: FullEpochRequest,
  timeline: Timeline,
  distribution: PackerConfig['distribution'],
): EpochPlan {
  const { epoch, minibatch, position, rank, ranks, endToEnd } = request
  if (!Number.isInteger(epoch) || epoch < 1)
    throw new RangeError(`Epochs count from 1; there is no epoch ${epoch}.`)
  const { sweepFrames } = timeline
  const common = { position, rank, ranks, distribution }
  if (minibatch.mode === 'frames') {
    const size = valueInEpoch(minibatch.frames, epoch)
    const dropPartial =
      minibatch.dropPartial && size < Math.min(sweepFrames, (minibatch.epochFrames ?? Infinity) + 1)
    const range = rangeOf(minibatch, epoch, sweepFrames, dropPartial ? sweepFrames % size : 0)
    const frames = dropPartial ? framesInFullMinibatches(range, size, sweepFrames) : range.end - range.begin
    return { config: { ...common, ...range, size, dropPartial }, frames }
  }
  const range = rangeOf(minibatch, epoch, sweepFrames, 0)
  const frames = timeline.at(range.end).position - timeline.at(range.begin).position
  if (minibatch.mode === 'truncated') {
    const steps = valueInEpoch(minibatch.frames, epoch)
    const size = steps * valueInEpoch(minibatch.channels, epoch)
    return { config: { ...common, ...range, size, steps, carryState: minibatch.carryState }, frames }
  }
  const size = valueInEpoch(minibatch.frames ?? minibatch.utterances, epoch)
  const counting = minibatch.frames ? 'samples' : minibatch.fillGaps ? 'channels' : 'sequences'
  return { config: { ...common, ...range, size, counting, endToEnd }, frames }
}

interface Range {
  readonly begin: number
  readonly end: number
}

/** An epoch of a given size grows by the `dropped` frames of each sweep that it passes. */
function rangeOf(minibatch: MinibatchConfig, epoch: number, sweepFrames: number, dropped: number): Range {
  const { epochFrames, startFrame = 0 } = minibatch
  const length = epochFrames
    ? epochFrames + dropped * Math.floor((epochFrames - 1) / (sweepFrames - dropped))
    : sweepFrames
  return { begin: startFrame + (epoch - 1) * length, end: startFrame + epoch * length }
}

function framesInFullMinibatches({ begin, end }: Range, size: number, sweepFrames: number): number {
  let frames = 0
  while (begin < end) {
    const length = Math.min(end - begin, sweepFrames - (begin % sweepFrames))
    frames += length - (length % size)
    begin += length
  }
  return frames
}
