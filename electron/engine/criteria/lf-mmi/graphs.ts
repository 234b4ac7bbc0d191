// The graphs of Povey and others (2016). A phone is one frame of its first class, then any number of its second.
import type { Acceptor } from '../../backend/acceptor-kernels.ts'
import type { HmmModel } from '../../hmm/model.ts'
import { boundary, type PhoneModel } from './phone-model.ts'

export interface TimedPhone {
  readonly phone: number
  /** In input frames. */
  readonly start: number
}

/** From a class for each input frame, where a phone's first `hmm.subsampling` frames are in its first class. */
export function phonesOfLabels(labels: Int32Array, hmm: HmmModel): TimedPhone[] {
  const phones: TimedPhone[] = []
  labels.forEach((label, frame) => {
    const [phone, last] = [hmm.phoneOfClass[label], phones.at(-1)]
    const opens = hmm.stateOfClass[label] === 0
    const goesOn =
      last?.phone === phone &&
      (!opens || (label === labels[frame - 1] && frame - last.start < hmm.subsampling))
    if (!goesOn) phones.push({ phone, start: frame })
  })
  return phones
}

class ArcList {
  private readonly columns: number[][] = [[], [], [], []]

  add(...arc: [from: number, to: number, label: number, logWeight: number]): void {
    arc.forEach((value, column) => this.columns[column].push(value))
  }

  finish(finalLogWeight: Float64Array): Acceptor {
    const [arcFrom, arcTo, arcClass] = this.columns.slice(0, 3).map((column) => new Int32Array(column))
    return { arcFrom, arcTo, arcClass, arcLogWeight: new Float64Array(this.columns[3]), finalLogWeight }
  }
}

export interface GraphSettings {
  /** The share of a frame's probability that may jump to any state. */
  readonly leak: number
  /** Input frames by which a phone may start early or end late. */
  readonly tolerance: number
}

export class ChainGraphs {
  readonly denominator: Acceptor

  constructor(
    private readonly hmm: HmmModel,
    private readonly model: PhoneModel,
    private readonly settings: GraphSettings,
  ) {
    const arcs = new ArcList()
    const finals = new Float64Array(model.steps.length).fill(-Infinity)
    model.counts.forEach(({ history }, state) => {
      const [before, last] = history.slice(-2)
      if (last !== boundary) arcs.add(state, state, this.classesOf(before, last)[1], 0)
      for (const [phone, { to, logProb }] of model.steps[state]) {
        if (phone === boundary) finals[state] = logProb
        else arcs.add(state, to, this.classesOf(last, phone)[0], logProb)
      }
    })
    const leak = settings.leak > 0 ? model.shares.map((share) => share * settings.leak) : undefined
    this.denominator = { ...arcs.finish(finals), leak }
  }

  /** The paths of the denominator that have the labels' phones, each near its own time. State n is in phone n - 1. */
  numeratorOf(labels: Int32Array): Acceptor {
    const { hmm, settings } = this
    const timed = phonesOfLabels(labels, hmm)
    const phones = [boundary, boundary, boundary, ...timed.map(({ phone }) => phone)]
    const logProbOf = (phone: number, at: number): number =>
      this.logProbAfter(phones.slice(at, at + 3), phone)
    const arcs = new ArcList()
    const windows = new Int32Array(2 * (timed.length + 1))
    timed.forEach(({ phone, start }, at) => {
      const [first, later] = this.classesOf(phones[at + 2], phone)
      arcs.add(at, at + 1, first, logProbOf(phone, at))
      arcs.add(at + 1, at + 1, later, 0)
      const end = timed.at(at + 1)?.start ?? labels.length
      windows[2 * at + 2] = Math.ceil((start - settings.tolerance) / hmm.subsampling)
      windows[2 * at + 3] = Math.ceil((end + settings.tolerance) / hmm.subsampling)
    })
    const finals = new Float64Array(timed.length + 1).fill(-Infinity)
    finals[timed.length] = logProbOf(boundary, timed.length)
    return { ...arcs.finish(finals), windows }
  }

  private classesOf(left: number, phone: number): readonly number[] {
    const { hmm } = this
    return hmm.units[hmm.unitOf(left === boundary ? hmm.edge : left, phone, hmm.edge)].classes
  }

  /**
   * Held-out speech has triples that training lacks, and that the denominator reaches only by its leak. They count as one
   * sighting in all of training. The weight is the same on every path of a numerator, so it moves no gradient.
   */
  private logProbAfter(history: readonly number[], phone: number): number {
    const { model } = this
    return model.steps[model.stateAfter(history) ?? -1]?.get(phone)?.logProb ?? -Math.log(model.phonesSeen)
  }
}
