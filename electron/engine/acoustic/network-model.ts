// One of our own networks as an acoustic model. Every use of a network outside training goes through here.
import { layoutOfOne } from '../backend/layout.ts'
import { hostArrayTypes } from '../backend/tensor.ts'
import type { Minibatch } from '../batching/minibatch.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import { type Corpus, openCorpus } from '../corpus/corpus.ts'
import type { CorpusListing } from '../corpus/layouts/layout.ts'
import type { PreparedFeatures } from '../corpus/prepared/feature-index.ts'
import { type FeatureRequest, prepareFeatures } from '../corpus/prepared/prepare.ts'
import type { FloatMatrix } from '../formats/matrix.ts'
import { InputError } from '../schema/errors.ts'
import { clockOf, type FrameClock, standardClock, subsampled } from '../schema/frame-clock.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import { type FeatureConfig, withoutAugmentation } from '../schema/job/features.ts'
import { type ReaderConfig, stackedFrames } from '../schema/job/reader.ts'
import type { AcousticModel, Heard, HeardRecording, Hearing, ModelUnits } from './acoustic-model.ts'
import { minibatchesInOrder } from './in-order.ts'
import type { Network } from './network.ts'
import { logPriorsOf, scaledLikelihoods } from './priors.ts'
import { sampleInBatches } from './sample.ts'
import { minibatchOf } from '../batching/whole-minibatch.ts'

export interface NetworkModelParts {
  readonly network: Network
  /** Of the network's first output, like the next two. */
  readonly classNames: readonly string[]
  readonly units: ModelUnits
  /** Probabilities, which training may go on changing. Absent if the outputs are likelihoods already. */
  readonly priors?: Float64Array
  /** How recordings become its features. Absent if it was trained on ready-made ones. */
  readonly features?: FeatureConfig
  /** The frames before and after each one that are stacked with it for the network. */
  readonly context?: readonly [number, number]
  readonly reader: ReaderConfig
}

export type FeatureLists = Pick<CorpusConfig, 'features' | 'featurePrefix' | 'extraInputs'>

export interface HearOptions {
  /** Which of the network's outputs. Default: the first. */
  readonly output?: number
  /** A larger corpus is sampled evenly, down to about this many frames, and comes in no order. */
  readonly mostFrames?: number
  readonly onProgress?: (share: number) => void
  /** Called for an utterance that turns out to be bad when it is read. */
  readonly onSkipped?: (utterance: SkippedUtterance) => void
}

export class NetworkModel implements AcousticModel {
  readonly network: Network
  readonly classNames: readonly string[]
  readonly units: ModelUnits
  readonly clock: FrameClock
  /** Of the network's own outputs. */
  readonly outputClock: FrameClock

  constructor(private readonly parts: NetworkModelParts) {
    const { network, classNames, units, features, reader } = parts
    this.network = network
    this.classNames = classNames
    this.units = units
    const featureClock = features ? standardClock : clockOf(reader.frameShiftMs / 1000)
    this.outputClock = subsampled(featureClock, network.model.subsampling)
    this.clock = units.kind === 'hmm' && units.stepsBy === 'features' ? featureClock : this.outputClock
  }

  get logPriors(): Float64Array | undefined {
    return this.parts.priors && logPriorsOf(this.parts.priors)
  }

  scoresOf({ logits, frames }: Heard, priorScale: number): FloatMatrix {
    const scores = scaledLikelihoods(logits, this.logPriors, priorScale)
    const repeats = this.outputClock.subsampling / this.clock.subsampling
    return repeats === 1 ? scores : withRepeatedRows(scores, repeats, frames)
  }

  /** Some utterances of an open corpus, as one minibatch. */
  hearKeys(corpus: Corpus, keys: readonly string[]): Heard[] {
    return this.heardIn(minibatchOf(corpus, keys, this.network.model.precision))
  }

  /** One stretch of features, for a network with one input. */
  hearFrames(key: string, { rows, cols, data }: FloatMatrix): Heard {
    const { inputs, precision } = this.network.model
    const { context = [0, 0] } = this.parts
    const [before, width] = [context[0], stackedFrames(context)]
    const stacked = new hostArrayTypes[precision](data.length * width)
    for (let slot = 0; slot < rows * width; slot++) {
      const row = Math.max(0, Math.min(rows - 1, Math.floor(slot / width) + (slot % width) - before))
      stacked.set(data.subarray(row * cols, (row + 1) * cols), slot * cols)
    }
    const [logits] = this.network.logitsOf({
      features: { [inputs[0].name]: stacked },
      stateLayout: layoutOfOne(rows),
    })
    return { key, frames: rows, logits }
  }

  /** All of an open corpus, a few utterances at a time and in its order. */
  async *hearAll(corpus: Corpus, options: HearOptions = {}): AsyncGenerator<Heard[], void> {
    const { mostFrames = Infinity } = options
    if (mostFrames < corpus.frames) {
      for (const keys of sampleInBatches(corpus, mostFrames, options.onProgress))
        yield this.heardIn(minibatchOf(corpus, keys, this.network.model.precision), options.output)
      return
    }
    for await (const batch of minibatchesInOrder(
      corpus,
      this.network.model,
      options.onProgress,
      options.onSkipped,
    ))
      yield this.heardIn(batch, options.output)
  }

  /** Like `hearAll`, for lists of features. */
  async *hearFeatures(lists: FeatureLists, options?: HearOptions): AsyncGenerator<Heard[], void> {
    const { features, featurePrefix, extraInputs } = lists
    const reader = { ...this.parts.reader, pageFolder: undefined, maxSkippedShare: 1 }
    const corpus = openCorpus({ corpus: { features, featurePrefix, extraInputs }, reader, needs: 'nothing' })
    try {
      yield* this.hearAll(corpus, options)
    } finally {
      corpus.close()
    }
  }

  /** A corpus of recordings as this model's features, in the cache. */
  prepare(
    data: string,
    onProgress?: (share: number) => void,
    more?: Pick<FeatureRequest, 'listing' | 'threads'>,
  ): Promise<PreparedFeatures> {
    const config = this.parts.features
    if (!config) {
      throw new InputError(
        'This model was trained on ready-made features, so it cannot take recordings. Give features made in the same way.',
      )
    }
    return prepareFeatures({ data, config: withoutAugmentation(config), onProgress, ...more })
  }

  async hearCorpus(
    data: string,
    onProgress?: (share: number) => void,
    listing?: CorpusListing,
  ): Promise<Hearing> {
    const prepared = await this.prepare(data, (share) => onProgress?.(share * featureShare), { listing })
    const sources = new Map(prepared.utterances.map((utterance) => [utterance.key, utterance]))
    const skipped = [...prepared.skipped]
    const heard = this.hearFeatures(
      { features: prepared.features },
      {
        onProgress: (share) => onProgress?.(featureShare + share * (1 - featureShare)),
        onSkipped: (utterance) => skipped.push(utterance),
      },
    )
    async function* withSources(): AsyncGenerator<HeardRecording[], void> {
      for await (const batch of heard) {
        yield batch.flatMap((each) => {
          const source = sources.get(each.key)
          return source ? { ...each, source } : []
        })
      }
    }
    return { batches: withSources(), skipped, notes: this.notesOn(prepared) }
  }

  dispose(): void {
    this.network.dispose()
  }

  private heardIn(batch: Minibatch, output?: number): Heard[] {
    const logits = this.network.logitsOf(batch, output)
    return batch.utterances.map(({ key, frames }, id) => ({ key, frames, logits: logits[id] }))
  }

  private notesOn({ notes, utterances }: PreparedFeatures): readonly string[] {
    const hasNoSpeakers = utterances.every(({ speaker, sourceKey }) => speaker === sourceKey)
    if (this.parts.features?.normalizeBy !== 'speaker' || !hasNoSpeakers) return notes
    return [
      ...notes,
      'Each utterance was normalised alone. Speakers, from utt2spk or a subfolder each, give better results.',
    ]
  }
}

/** About how much of the time that a corpus takes goes into its features. */
const featureShare = 0.2

/** Each row `repeats` times, up to `rows` in all. */
function withRepeatedRows({ cols, data: once }: FloatMatrix, repeats: number, rows: number): FloatMatrix {
  const data = new Float32Array(rows * cols)
  for (let row = 0; row < rows; row++) {
    const source = Math.floor(row / repeats) * cols
    data.set(once.subarray(source, source + cols), row * cols)
  }
  return { rows, cols, data }
}
