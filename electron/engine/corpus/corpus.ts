import { quoted } from '../formats/io/text.ts'
import { CorpusConfig } from '../schema/job/corpus.ts'
import { InputError } from '../schema/errors.ts'
import { whyTooFewAreLeft } from './skipped-share.ts'
import { ReaderConfig } from '../schema/job/reader.ts'
import { type CorpusIndex, indexCorpus, type IndexedCorpus } from './index/corpus-index.ts'
import {
  featureStatisticsOf,
  priorsOf,
  storedPriorsOf,
  storedStatisticsOf,
} from './statistics/corpus-statistics.ts'
import type {
  CorpusOptions,
  CorpusRequest,
  FeatureStatistics,
  InputStream,
  LabelStream,
  SkippedUtterance,
  SupervisedUtterance,
  Utterance,
  UtteranceInfo,
} from './corpus-types.ts'
import type { Hmm } from './lattices/hmm.ts'
import type { LatticeSource } from './lattices/source.ts'
import { closePages } from './index/page-store.ts'
import { parseSettings } from '../schema/parse-settings.ts'
import { type LoadedUtterance, openLatticesFor, UtteranceLoader } from './utterance-loader.ts'
import type { UtteranceId } from '../schema/utterance-id.ts'
import { openIdentities } from './identities.ts'

/** The utterances of a corpus that a request can use. Features and lattices stay on disk until they are asked for. */
export class Corpus {
  readonly request: CorpusRequest
  readonly utterances: readonly UtteranceInfo[]
  /** Of all `utterances`: one sweep. */
  readonly frames: number
  /** Those known to be unusable without loading them. */
  readonly skipped: readonly SkippedUtterance[]
  /** What was done to the corpus unasked, such as trimming. */
  readonly notes: readonly string[]
  /** The first is `features`. */
  readonly inputs: readonly InputStream[]
  /** The first is `labels`. Empty if the request needs nothing. */
  readonly labelStreams: readonly LabelStream[]
  /** @internal */
  readonly index: CorpusIndex
  /** @internal */
  readonly loader: UtteranceLoader
  private identities: ((key: string) => UtteranceId) | undefined
  private places: Map<string, number> | undefined

  /** @internal Use `openCorpus`. */
  constructor({ index, skipped, notes }: IndexedCorpus, loader: UtteranceLoader) {
    this.index = index
    this.loader = loader
    this.request = index.request
    this.utterances = index.keys.map((key, at) => ({ key, frames: index.frames[at] }))
    this.frames = index.frames.reduce((sum, frames) => sum + frames, 0)
    this.skipped = skipped
    this.notes = notes
    this.inputs = index.inputs
    this.labelStreams = index.labelStreams
  }

  /** Null if the corpus names no HMM set or transition model. */
  get hmm(): Hmm | null {
    return this.loader.hmm
  }

  /** @internal Null unless the request needs lattices. */
  get lattices(): LatticeSource | null {
    return this.loader.lattices
  }

  /** An utterance's place in `utterances`. */
  indexOf(key: string): number | undefined {
    this.places ??= new Map(this.index.keys.map((known, at) => [known, at]))
    return this.places.get(key.normalize('NFC'))
  }

  /** Which utterance of the user's a listed key stands for. */
  idOf(key: string): UtteranceId {
    this.identities ??= openIdentities(this.request.corpus, this.request.set ?? 'train')
    return this.identities(key)
  }

  /** Throws an `InputError` with the reason if the utterance is unknown or unusable. */
  load(key: string): Utterance {
    const { loaded, supervised } = this.loadWhole(key)
    return { ...supervised, ...this.loader.describe(loaded) }
  }

  /** From the stream's `mean` and `inverseDeviation` files, or else from the corpus. */
  featureStatistics(input = 'features'): FeatureStatistics {
    return featureStatisticsOf(this.index, this.loader, streamNumber(this.inputs, input))
  }

  /** Probabilities, at least `reader.priorFloor`: from the stream's `priors` file, or else each class's share of the frames. */
  priors(labels = 'labels'): Float64Array {
    return priorsOf(this.index, this.loader, streamNumber(this.labelStreams, labels))
  }

  /** @internal Throws if a mean, deviation or prior file is unusable. Computes nothing. */
  readStatisticsFiles(): void {
    this.inputs.forEach((_, input) => storedStatisticsOf(this.index, input))
    this.labelStreams.forEach((_, stream) => storedPriorsOf(this.index, stream))
  }

  /** Close its readers first. */
  close(): void {
    closePages(this.index.pages)
  }

  /** @internal */
  loadWhole(key: string): { loaded: LoadedUtterance; supervised: SupervisedUtterance } {
    const refuse = (reason: string): never => {
      throw new InputError(`The utterance ${quoted(key)} ${reason}.`)
    }
    const at =
      this.indexOf(key) ??
      refuse(this.skipped.find((known) => known.key === key)?.reason ?? 'is not in the corpus')
    const loaded = this.loader.load(at)
    if ('reason' in loaded) return refuse(loaded.reason)
    const supervised = this.loader.supervise(loaded)
    return 'reason' in supervised ? refuse(supervised.reason) : { loaded, supervised }
  }
}

function streamNumber(streams: readonly { name: string }[], name: string): number {
  const number = streams.findIndex((stream) => stream.name === name)
  if (number >= 0) return number
  const known = streams.map((stream) => quoted(stream.name)).join(', ') || 'none of that kind'
  throw new InputError(`The corpus has no stream ${quoted(name)}; it has ${known}.`)
}

/** As `openCorpus`, but damaged feature files and too few usable utterances are left to the caller. */
export function surveyCorpus(request: CorpusRequest): { corpus: Corpus; unreadable: readonly string[] } {
  const lattices = openLatticesFor(request)
  const indexed = indexCorpus(request, lattices)
  return {
    corpus: new Corpus(indexed, new UtteranceLoader(indexed.index, lattices)),
    unreadable: indexed.unreadable,
  }
}

/** Reads the lists, labels and headers. Throws an `InputError` for a broken file, or if too little is usable. */
export function openCorpus(options: CorpusOptions): Corpus {
  const request = {
    ...options,
    corpus: parseSettings('corpus', CorpusConfig, options.corpus),
    reader: parseSettings('reader', ReaderConfig, options.reader ?? {}),
  }
  const { corpus, unreadable } = surveyCorpus(request)
  const refusal = unreadable.at(0) ?? whyTooFewAreLeft(corpus)
  if (refusal === undefined) return corpus
  corpus.close()
  throw new InputError(refusal)
}
