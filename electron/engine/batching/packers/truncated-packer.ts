import type { Layout, SequenceSpan } from '../../backend/layout.ts'
import { checkChannelsSuffice, endsSweep, type LaneWalk, openLanes, positionOf } from './lanes.ts'
import { type FullConfig, Packer, type PackerConfig, type Plan, shareOf, sharesBefore } from './packer.ts'
import { type LoadedSequence, rowsOfLayout } from './rows.ts'
import type { SequenceData, SequenceEnumerator, SequenceRef, StreamDescription } from './streams.ts'

export interface TruncatedPackerConfig extends PackerConfig {
  /** Time steps in a minibatch. It has max(1, size div steps) channels. */
  readonly steps: number
  /** In `stateLayout`, the sequences of a channel are one. */
  readonly carryState?: boolean
}

interface ChannelPlan {
  /** What the channel held last before this minibatch. */
  readonly before: SequenceRef | undefined
  readonly pieces: readonly { readonly ref: SequenceRef; readonly begin: number }[]
}

/** Packs for truncated back-propagation through time: each channel goes on where it stopped. */
export class TruncatedPacker extends Packer<TruncatedPackerConfig> {
  private lanes: LaneWalk[] = []

  constructor(enumerator: SequenceEnumerator, outputs?: readonly StreamDescription[], bufferSets?: number) {
    super(enumerator, outputs, bufferSets)
    this.outputs.forEach(({ name, storage }, stream) => {
      if (storage === 'sparse' || storage === 'binary') {
        throw new RangeError(
          `Truncated minibatches cannot hold the ${storage} stream "${name}". Ask for it dense.`,
        )
      }
      if (!enumerator.streams[stream].shape) {
        throw new RangeError(`Truncated minibatches need the shape of stream "${name}" beforehand.`)
      }
    })
  }

  protected start(config: FullConfig<TruncatedPackerConfig>): void {
    if (!Number.isInteger(config.steps) || config.steps < 1) {
      throw new RangeError(`The truncation length must be a whole number above 0, not ${config.steps}.`)
    }
    const channels = Math.max(1, Math.floor(config.size / config.steps))
    checkChannelsSuffice(channels, config)
    this.lanes = openLanes(this.enumerator, config, channels)
  }

  protected plan({ steps, rank, ranks, carryState }: FullConfig<TruncatedPackerConfig>): Plan | null {
    const all = this.lanes.flatMap((lane) => lane.held.map((_, slot) => advanceChannel(lane, slot, steps)))
    const pieces = all.flatMap((channel) => channel.pieces)
    if (pieces.length === 0) return null
    const firstOwn = sharesBefore(all.length, rank, ranks)
    const own = all.slice(firstOwn, firstOwn + shareOf(all.length, rank, ranks))

    const sequences: LoadedSequence[] = []
    const spans: SequenceSpan[] = []
    const unusable: number[] = []
    own.forEach((plan, channel) => {
      for (const { ref, begin } of plan.pieces) {
        const data = this.load(ref)
        if (data) {
          spans.push({ id: sequences.length, channel, begin, end: begin + ref.samples })
          sequences.push({ id: ref.id, first: ref.first, data })
        } else if (begin >= 0) {
          unusable.push(ref.id)
        }
      }
    })
    const layout = { channels: own.length, steps, sequences: spans }
    const arrangement = { layout, rows: rowsOfLayout(layout, sequences) }
    const hasState = (channel: number): boolean => {
      const { before } = own[channel]
      return before !== undefined && this.load(before) !== null
    }
    return {
      arrangements: this.outputs.map(() => arrangement),
      stateLayout: carryState ? joinNeighbours(layout, hasState) : layout,
      ids: new Int32Array(sequences.map(({ id }) => id)),
      unusable,
      globalSamples: pieces.reduce(
        (sum, { ref, begin }) => sum + Math.min(steps, begin + ref.samples) - Math.max(0, begin),
        0,
      ),
      endOfSweep: pieces.some(({ ref, begin }) => endsSweep(ref) && begin + ref.samples <= steps),
      endOfEpoch: this.lanes.every((lane) => lane.isDrained),
      position: positionOf(this.lanes),
    }
  }

  private load(ref: SequenceRef): readonly SequenceData[] | null {
    const data = this.enumerator.load(ref.id)
    const odd = data?.findIndex(({ samples }) => samples !== ref.samples) ?? -1
    if (data && odd >= 0) {
      throw new RangeError(
        `Truncated minibatches need streams of one length, but "${this.outputs[odd].name}" has ${data[odd].samples} samples in a sequence of ${ref.samples}.`,
      )
    }
    return data
  }
}

/** A finished sequence stays in its slot until the next takes over, to say that the channel has state. */
function advanceChannel(lane: LaneWalk, slot: number, steps: number): ChannelPlan {
  const before = lane.held[slot]?.ref
  const pieces: ChannelPlan['pieces'][number][] = []
  for (let step = 0; step < steps;) {
    let held = lane.held[slot]
    if (!held || held.done === held.ref.samples) held = lane.held[slot] = lane.fetch()
    if (!held) break
    pieces.push({ ref: held.ref, begin: step - held.done })
    const samples = Math.min(steps - step, held.ref.samples - held.done)
    held.done += samples
    step += samples
  }
  return { before, pieces }
}

/** Sequences that touch become one, which reaches back into the minibatch before and on into the next. */
function joinNeighbours(layout: Layout, hasState: (channel: number) => boolean): Layout {
  const sequences: SequenceSpan[] = []
  for (const span of layout.sequences) {
    const last = sequences.at(-1)
    const end = span.end === layout.steps ? span.end + 1 : span.end
    if (last?.channel === span.channel && last.end === span.begin) {
      sequences[last.id] = { ...last, end }
    } else {
      // A channel with state was full for the whole of the minibatch before.
      const begin =
        span.begin <= 0 && hasState(span.channel) ? Math.min(span.begin, -layout.steps) : span.begin
      sequences.push({ id: sequences.length, channel: span.channel, begin, end })
    }
  }
  return { ...layout, sequences }
}
