import type { Layout } from '../../backend/layout.ts'
import { checkChannelsSuffice, endsSweep, type LaneWalk, openLanes, positionOf } from './lanes.ts'
import { type FullConfig, Packer, type PackerConfig, type Plan, shareOf } from './packer.ts'
import { type LoadedSequence, rowsOfLayout } from './rows.ts'
import type { SequenceRef } from './streams.ts'

export interface SequencePackerConfig extends PackerConfig {
  /**
   * What `size` counts. `samples`, the default: sequences are taken while their total stays within it, and always
   * one. `channels`: each starts with one sequence, and further ones go behind the short ones.
   */
  readonly counting?: 'samples' | 'sequences' | 'channels'
  /** Lay all sequences end to end in one channel. */
  readonly endToEnd?: boolean
}

interface Taken {
  readonly ref: SequenceRef
  /** When counting channels. */
  readonly channel?: number
}

/** Packs whole sequences. Each stream gets a layout of its own, so their lengths may differ. */
export class SequencePacker extends Packer<SequencePackerConfig> {
  private lanes: LaneWalk[] = []

  protected start(config: FullConfig<SequencePackerConfig>): void {
    const { counting = 'samples', size } = config
    if (counting !== 'samples') checkChannelsSuffice(size, config)
    this.lanes = openLanes(this.enumerator, config, counting === 'channels' ? size : 0)
  }

  protected plan(config: FullConfig<SequencePackerConfig>): Plan | null {
    const byLane = this.lanes.map((lane) =>
      config.counting === 'channels' ? fillChannels(lane) : takeInOrder(lane, config),
    )
    const all = byLane.flat()
    if (all.length === 0) return null
    const own = config.distribution === 'chunks' ? byLane[config.rank] : splitAmongRanks(all, config)

    const sequences: (LoadedSequence & Pick<Taken, 'channel'>)[] = []
    const unusable: number[] = []
    for (const taken of own) {
      const { id, first } = taken.ref
      const data = this.enumerator.load(id)
      if (data) sequences.push({ channel: taken.channel, id, first, data })
      else unusable.push(id)
    }
    const shared = new Map<string, Plan['arrangements'][number]>()
    const arrangements = this.outputs.map(({ storage }, stream) => {
      const lengths = sequences.map(({ data }) => data[stream].samples)
      const isBinary = storage === 'binary'
      const signature = `${isBinary} ${lengths.join()}`
      let arrangement = shared.get(signature)
      if (!arrangement) {
        const channels = sequences.map(({ channel }, id) => (isBinary ? id : config.endToEnd ? 0 : channel))
        const layout = placeSequences(lengths, channels)
        shared.set(signature, (arrangement = { layout, rows: rowsOfLayout(layout, sequences, isBinary) }))
      }
      return arrangement
    })
    return {
      arrangements,
      ids: Int32Array.from(sequences, ({ id }) => id),
      unusable,
      globalSamples: all.reduce((sum, { ref }) => sum + ref.samples, 0),
      endOfSweep: all.some(({ ref }) => endsSweep(ref)),
      endOfEpoch: this.lanes.every((lane) => lane.isDrained),
      position: positionOf(this.lanes),
    }
  }
}

/** Stops at the end of a sweep, so that no sequence comes twice in a minibatch. */
function takeInOrder(lane: LaneWalk, { size, counting }: FullConfig<SequencePackerConfig>): Taken[] {
  const taken: Taken[] = []
  let room = shareOf(size, lane.subset, lane.subsets)
  for (let ref = lane.peek(); ref; ref = lane.peek()) {
    room -= counting === 'sequences' ? 1 : ref.samples
    if (taken.length > 0 && (room < 0 || ref.sweepEnd !== taken[0].ref.sweepEnd)) break
    taken.push({ ref })
    lane.fetch()
  }
  return taken
}

/** Each slot has a sequence waiting. These open the channels; their successors then go wherever they fit. */
function fillChannels(lane: LaneWalk): Taken[] {
  const waiting = lane.held
  const taken: Taken[] = []
  const used: number[] = []
  const place = (slot: number, ref: SequenceRef, channel: number): void => {
    taken.push({ ref, channel })
    used[channel] = (used[channel] ?? 0) + ref.samples
    waiting[slot] = lane.fetch()
  }
  for (let slot = 0; slot < waiting.length; slot++) waiting[slot] ??= lane.fetch()
  waiting.forEach((held, slot) => held && place(slot, held.ref, used.length))
  const steps = used.reduce((longest, length) => Math.max(longest, length), 0)
  for (let slot = 0; slot < waiting.length; slot++) {
    for (let held = waiting[slot]; held; held = waiting[slot]) {
      const { ref } = held
      const channel = used.findIndex((length) => length + ref.samples < steps)
      if (channel < 0) break
      place(slot, ref, channel)
    }
  }
  return taken
}

/** Whole channels where there are any; otherwise longest first, each to the rank that has least. */
function splitAmongRanks(all: Taken[], { rank, ranks }: FullConfig<SequencePackerConfig>): Taken[] {
  if (ranks === 1) return all
  const loads = Array<number>(ranks).fill(0)
  const own = new Set<Taken>()
  for (const taken of all.toSorted((a, b) => b.ref.samples - a.ref.samples)) {
    const owner = taken.channel === undefined ? loads.indexOf(Math.min(...loads)) : taken.channel % ranks
    loads[owner] += taken.ref.samples
    if (owner === rank) own.add(taken)
  }
  return all.filter((taken) => own.has(taken))
}

/** Sequences with one group share a channel. One with none goes to the first channel in which it fits. */
function placeSequences(lengths: readonly number[], groups: readonly (number | undefined)[]): Layout {
  const longest = lengths.reduce((most, length) => Math.max(most, length), 0)
  const channelOfGroup = new Map<number, number>()
  const used: number[] = []
  const sequences = lengths.map((length, id) => {
    const group = groups[id]
    let channel =
      group === undefined
        ? used.findIndex((steps) => steps + length <= longest)
        : (channelOfGroup.get(group) ?? -1)
    if (channel < 0) channel = used.push(0) - 1
    if (group !== undefined) channelOfGroup.set(group, channel)
    const begin = used[channel]
    return { id, channel, begin, end: (used[channel] += length) }
  })
  return { channels: used.length, steps: used.reduce((most, steps) => Math.max(most, steps), 0), sequences }
}
