import { layoutOfFrames } from '../../backend/layout.ts'
import { type FullConfig, Packer, type PackerConfig, type Plan, shareOf, sharesBefore } from './packer.ts'
import type { RowSources } from './rows.ts'
import { newSampleRefs, type SampleRefs, type SequenceEnumerator } from './streams.ts'

export interface FramePackerConfig extends PackerConfig {
  /** Leave out minibatches that the end of a sweep or epoch cuts short. */
  readonly dropPartial?: boolean
}

interface Stretch {
  readonly begin: number
  readonly end: number
  readonly endsSweep: boolean
}

/** Packs `size` sequences of one sample each, as that many channels of one step. */
export class FramePacker extends Packer<FramePackerConfig> {
  private upcoming: Stretch | null = null

  protected start(config: FullConfig<FramePackerConfig>): void {
    this.upcoming = this.stretchFrom(config.position?.sample ?? config.begin, config)
  }

  protected plan(config: FullConfig<FramePackerConfig>): Plan | null {
    const stretch = this.upcoming
    if (!stretch) return null
    const { rank, ranks } = config
    const globalSamples = stretch.end - stretch.begin
    const byChunk = config.distribution === 'chunks'
    const begin = stretch.begin + (byChunk ? 0 : sharesBefore(globalSamples, rank, ranks))
    const end = byChunk ? stretch.end : begin + shareOf(globalSamples, rank, ranks)

    const { enumerator } = this
    const {
      ids,
      firsts: samples,
      chunks,
    } = enumerator.samplesIn?.(begin, end) ?? samplesOneByOne(enumerator, begin, end)
    const data: RowSources['data'] = new Array<undefined>(ids.length)
    const unusable: number[] = []
    let count = 0
    for (let at = 0; at < ids.length; at++) {
      if (byChunk && chunks[at] % ranks !== rank) continue
      const loaded = enumerator.load(ids[at])
      if (loaded) {
        ids[count] = ids[at]
        samples[count] = samples[at]
        data[count++] = loaded
      } else if (samples[at] === 0) {
        unusable.push(ids[at])
      }
    }
    data.length = count
    const rows =
      count === ids.length
        ? { ids, samples, data }
        : { ids: ids.slice(0, count), samples: samples.slice(0, count), data }
    const arrangement = { layout: layoutOfFrames(count), rows }
    this.upcoming = this.stretchFrom(stretch.end, config)
    return {
      arrangements: this.outputs.map(() => arrangement),
      ids: rows.ids,
      unusable,
      globalSamples,
      position: { sample: stretch.end },
      endOfSweep: stretch.endsSweep,
      endOfEpoch: !this.upcoming,
    }
  }

  private stretchFrom(begin: number, config: FullConfig<FramePackerConfig>): Stretch | null {
    while (begin < config.end) {
      const sweepEnd = this.enumerator.at(begin)?.sweepEnd
      if (sweepEnd === undefined) break
      const end = Math.min(begin + config.size, sweepEnd, config.end)
      if (!config.dropPartial) return { begin, end, endsSweep: end === sweepEnd }
      if (end - begin === config.size) return { begin, end, endsSweep: sweepEnd - end < config.size }
      begin = end
    }
    return null
  }
}

function samplesOneByOne(enumerator: SequenceEnumerator, begin: number, end: number): SampleRefs {
  const refs = newSampleRefs(end - begin)
  for (let at = 0; at < end - begin; at++) {
    const frame = enumerator.at(begin + at)
    if (frame?.samples !== 1) {
      throw new RangeError(
        `The frame packer takes sequences of one sample, but got one of ${frame?.samples ?? 'more'}. Use a sequence packer.`,
      )
    }
    refs.ids[at] = frame.id
    refs.firsts[at] = frame.first
    refs.chunks[at] = frame.chunk
  }
  return refs
}
