// A first acoustic model from transcripts alone, by Viterbi training of Gaussian mixtures: monophones from evenly spread
// states, and then cross-word triphones, whose tree is grown twice. Unlike a network, they cannot learn to be late.
import { transcriptGraph } from '../../automata/transcript-graph.ts'
import type { Mixtures } from '../../backend/alignment-kernels.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import type { Lexicon } from '../../text/lexicon.ts'
import { FrameSums } from '../../hmm/frame-sums.ts'
import { HmmModel } from '../../hmm/model.ts'
import { phoneSetOf } from '../../hmm/phones.ts'
import { hmmSpeller } from '../../hmm/speller.ts'
import { isFiller, monophones } from '../../hmm/topologies.ts'
import { type TreeLimits, TreeStatistics } from '../../hmm/tree.ts'
import type { Speller } from '../../text/speller.ts'
import type { Alignment } from './align.ts'
import { statesInContext } from './contexts.ts'
import { HabitCounts } from './habits.ts'
import { alignWithGaussians, estimateMixtures, type GaussianRequest, inBatches } from './mixtures.ts'

/** The fast start learns from no more frames than this. */
export const fastStartFrames = 1_200_000
export const framesAtOnce = 60_000

/** Passes over about `frames` frames, with so many Gaussians a state in each. */
interface Round {
  readonly frames: number
  readonly sizes: readonly number[]
  /** An even spread is least wrong in short utterances. */
  readonly takesShortest?: boolean
  /** It begins by aligning everything, and grows a tree from that. */
  readonly growsTree?: boolean
}

const rounds: readonly Round[] = [
  { frames: 100_000, sizes: [1, 1, 1, 1, 1, 2, 2, 2], takesShortest: true },
  { frames: 250_000, sizes: [2, 3, 3, 4, 5, 6, 7, 8] },
  { frames: 600_000, sizes: [1, 2, 2, 3], growsTree: true },
  { frames: fastStartFrames, sizes: [1, 2, 3, 4, 6, 6], growsTree: true },
]
/** Silence and noise have this many times as many Gaussians. Otherwise weak sounds such as F take over breath. */
const fillerFactor = 4

export interface Example {
  /** As `readWords` gives them. */
  readonly words: readonly string[]
  /** Nearly uncorrelated, as cepstra are. */
  readonly features: FloatMatrix
}

export interface GaussianModel {
  readonly hmm: HmmModel
  readonly mixtures: Mixtures
}

export interface FastStartOptions extends TreeLimits {
  readonly threads: number
  /** Gets the share done, and may throw to stop the work. */
  readonly onProgress: (share: number) => void
}

/** Items from all over a list, of about `most` frames together. */
export function spreadSample<Item>(
  items: readonly Item[],
  framesOf: (item: Item) => number,
  most: number,
): Item[] {
  const share = most / items.reduce((sum, item) => sum + framesOf(item), 0)
  return items.filter((_, at) => Math.ceil((at + 1) * share) > Math.ceil(at * share))
}

const framesOf = ({ features }: { features: FloatMatrix }): number => features.rows
const framesIn = (examples: readonly Example[]): number =>
  examples.reduce((sum, each) => sum + framesOf(each), 0)

function sampleFor({ frames, takesShortest }: Round, examples: readonly Example[]): Example[] {
  if (!takesShortest) return spreadSample(examples, framesOf, frames)
  const [shortest] = inBatches(
    examples.toSorted((a, b) => framesOf(a) - framesOf(b)),
    framesOf,
    frames,
  )
  return shortest
}

class Trainer {
  private hmm: HmmModel
  private speller: Speller
  /** The frames of each Gaussian of each class. */
  private statistics: FrameSums[][]
  private readonly overall: FrameSums
  private framesDone = 0

  constructor(
    private readonly examples: readonly Example[],
    private readonly lexicon: Lexicon,
    private readonly options: FastStartOptions,
    private readonly framesToDo: number,
  ) {
    this.hmm = monophones(phoneSetOf(lexicon.phones))
    this.speller = hmmSpeller(this.hmm, lexicon)
    this.overall = new FrameSums(examples[0].features.cols)
    for (const { features } of examples) this.overall.addRun(features, 0, features.rows)
    this.statistics = this.hmm.classNames.map(() => [new FrameSums(this.overall.dimension)])
  }

  /** The states of the first pronunciations, between two pauses, get an equal share of the frames each. */
  spreadEvenly(examples: readonly Example[]): void {
    const { pause, noise = pause, units } = this.speller
    for (const { words, features } of examples) {
      const said = words.flatMap((word) => this.speller.spell(word).at(0)?.units ?? noise)
      const classes = [pause, ...said, pause].flatMap((unit) => units[unit].classes)
      const frameOf = (state: number): number => Math.floor((state * features.rows) / classes.length)
      classes.forEach((id, state) =>
        this.statistics[id][0].addRun(features, frameOf(state), frameOf(state + 1)),
      )
    }
  }

  train(examples: readonly Example[], sizes: readonly number[]): void {
    const requests = [...this.requestsFor(examples)]
    for (const size of sizes) {
      const mixtures = this.estimate(size)
      const { peaks, firstGaussian, dimension } = mixtures
      const byGaussian = Array.from(peaks, () => new FrameSums(dimension))
      for (const { features, gaussians } of this.aligned(mixtures, requests))
        gaussians.forEach((gaussian, frame) => byGaussian[gaussian].addRun(features, frame, frame + 1))
      this.statistics = this.statistics.map((_, id) =>
        byGaussian.slice(firstGaussian[id], firstGaussian[id + 1]),
      )
    }
  }

  growTree(): void {
    const shape = { topology: this.hmm.topology, context: 'triphone', phones: this.hmm.phones } as const
    const tree = new TreeStatistics(shape, this.overall.dimension)
    const habits = new HabitCounts(this.hmm, this.speller)
    for (const { features, alignment } of this.aligned(this.estimate(), this.requestsFor(this.examples))) {
      tree.add(features, statesInContext(alignment, this.hmm))
      habits.add(alignment)
    }
    const { classes, sums } = tree.grow(this.options, () => this.report(0))
    this.hmm = new HmmModel({ ...shape, classes, ...habits.estimate() })
    this.speller = hmmSpeller(this.hmm, this.lexicon)
    this.statistics = sums.map((each) => [each])
  }

  get model(): GaussianModel {
    return { hmm: this.hmm, mixtures: this.estimate() }
  }

  /** With no size, nothing is split. */
  private estimate(size = 0): Mixtures {
    const { phones, phoneOfClass } = this.hmm
    return estimateMixtures(this.statistics, this.overall, (id) =>
      isFiller(phones[phoneOfClass[id]]) ? fillerFactor * size : size,
    )
  }

  private *requestsFor(examples: readonly Example[]): Generator<GaussianRequest> {
    for (const { words, features } of examples) {
      const transcript = transcriptGraph(this.speller, words)
      if (transcript.status === 'built') yield { transcript, features }
      this.report(0)
    }
  }

  private *aligned(
    mixtures: Mixtures,
    requests: Iterable<GaussianRequest>,
  ): Generator<{ features: FloatMatrix; alignment: Alignment; gaussians: Int32Array }> {
    for (const batch of inBatches(requests, framesOf, framesAtOnce)) {
      const results = alignWithGaussians(mixtures, batch, this.options.threads)
      for (const [at, { alignment, gaussians }] of results.entries()) {
        if (alignment.status === 'aligned') yield { features: batch[at].features, alignment, gaussians }
        this.report(framesOf(batch[at]))
      }
    }
  }

  private report(frames: number): void {
    this.options.onProgress((this.framesDone += frames) / this.framesToDo)
  }
}

export function fastStart(
  examples: readonly Example[],
  lexicon: Lexicon,
  options: FastStartOptions,
): GaussianModel {
  const samples = rounds.map((round) => sampleFor(round, examples))
  const framesToDo = rounds.reduce(
    (sum, { sizes, growsTree }, at) =>
      sum + sizes.length * framesIn(samples[at]) + (growsTree ? framesIn(examples) : 0),
    0,
  )
  const trainer = new Trainer(examples, lexicon, options, framesToDo)
  trainer.spreadEvenly(samples[0])
  rounds.forEach(({ sizes, growsTree }, at) => {
    if (growsTree) trainer.growTree()
    trainer.train(samples[at], sizes)
  })
  return trainer.model
}
