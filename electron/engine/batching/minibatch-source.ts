import { specAugment } from '../features/spec-augment.ts'
import { InputError } from '../schema/errors.ts'
import type { Skipped } from '../schema/outcome.ts'
import { MinibatchConfig } from '../schema/job/reader.ts'
import { ChunkCache } from './chunk-cache.ts'
import { type Chunk, formChunks } from '../corpus/index/chunks.ts'
import type { CorpusIndex } from '../corpus/index/corpus-index.ts'
import { CorpusStreams } from './corpus-streams.ts'
import { type FullEpochRequest, packerOfMode, planEpoch } from './epoch-plan.ts'
import { FrameTables } from './frame-tables.ts'
import type { EpochRequest, Minibatch, MinibatchUtterance } from './minibatch.ts'
import type { MemoryProvider } from './packers/buffers.ts'
import type { Packer } from './packers/packer.ts'
import type { SequenceData, SequenceEnumerator } from './packers/streams.ts'
import { parseSettings } from '../schema/parse-settings.ts'
import { randomFrom } from '../backend/random.ts'
import { Timeline, type TimelineOptions } from './timeline.ts'
import { bareUtterances } from './thread/transit.ts'
import type { LoadedUtterance, UtteranceLoader } from '../corpus/utterance-loader.ts'

interface CachedUtterance {
  readonly loaded: LoadedUtterance | Skipped
  /** Made on first use: a lattice is slow to read, and may belong to another rank. */
  supervised: MinibatchUtterance | Skipped | undefined
  /** The epoch that `data` was made for. */
  epoch: EpochState | undefined
  data: readonly SequenceData[] | null
}

/** What epochs share as long as their mode, order and streams are the same. */
interface Pipeline {
  readonly signature: string
  readonly timeline: Timeline
  readonly streams: CorpusStreams
  readonly packer: Packer
  readonly tables: FrameTables | undefined
}

interface EpochState {
  readonly request: EpochRequest
  /** The position up to which the cache’s window holds good. */
  windowValidUntil: number
}

/** The reader proper: time line, chunk cache and packer, in whichever thread it is made. */
export class MinibatchSource {
  private readonly chunks: Chunk[]
  private readonly cache: ChunkCache<CachedUtterance>

  private pipeline: Pipeline | undefined
  private epoch: EpochState | undefined

  constructor(
    private readonly index: CorpusIndex,
    private readonly loader: UtteranceLoader,
    private readonly memory: MemoryProvider,
    private readonly bufferSets: number,
  ) {
    const { reader } = index.request
    this.chunks = formChunks(index.frames, reader)
    this.cache = new ChunkCache<CachedUtterance>({
      chunks: this.chunks,
      windowFrames: reader.window,
      valuesPerFrame: index.inputs.reduce((sum, { frameDim }) => sum + frameDim, 0),
      read: (id, allocate) => ({
        loaded: loader.load(id, allocate),
        supervised: undefined,
        epoch: undefined,
        data: null,
      }),
    })
  }

  /** Returns the epoch's frames. */
  startEpoch(asked: EpochRequest): number {
    this.epoch = undefined
    const request = { ...asked, minibatch: parseSettings('minibatch', MinibatchConfig, asked.minibatch) }
    this.checkMode(request)
    const { timeline, streams, packer } = this.pipelineFor(request)
    const { config, frames } = planEpoch(request, timeline, this.index.request.reader.distribution)
    packer.configure(
      config,
      streams.outputs.map(() => this.memory),
    )
    this.epoch = { request, windowValidUntil: -1 }
    this.moveWindow(this.epoch, timeline, request.position ?? { sample: config.begin })
    return frames
  }

  /** Null after the epoch's last. */
  read(): Minibatch | null {
    const { epoch, pipeline } = this
    if (!epoch || !pipeline) return null
    this.cache.startMinibatch()

    const packed = pipeline.packer.read()
    if (!packed) return null
    const utterances = this.utterancesOf(packed.ids, epoch.request)
    const skipped = packed.unusable.map((id) => {
      const { reason, cause } = this.cache.get(id).supervised as Skipped
      return { key: this.index.keys[id], frames: this.index.frames[id], reason, cause }
    })
    const minibatch = pipeline.streams.minibatchOf(packed, utterances, skipped)
    this.moveWindow(epoch, pipeline.timeline, packed.position)
    return minibatch
  }

  /** Reads one chunk that will soon be needed. False if there is none. */
  prefetch(): boolean {
    return this.cache.prefetch()
  }

  dispose(): void {
    this.pipeline?.packer.dispose()
    this.pipeline?.tables?.clear()
    this.pipeline = this.epoch = undefined
  }

  private utterancesOf(ids: Int32Array, { minibatch: { mode } }: EpochRequest): MinibatchUtterance[] {
    if (mode === 'frames') return []
    if (mode === 'truncated') return bareUtterances(ids, this.index)
    return Array.from(ids, (id) => this.cache.get(id).supervised as MinibatchUtterance)
  }

  private checkMode({ minibatch: { mode } }: EpochRequest): void {
    const { needs, reader } = this.index.request
    if (mode !== 'utterances' && needs !== 'nothing' && needs !== 'frame-labels') {
      throw new InputError(
        `CTC and lattice criteria need whole utterances, not minibatch mode "${mode}". Use "utterances".`,
      )
    }
    if (mode === 'frames' && reader.markBoundaries) {
      throw new InputError(
        'Shuffled frames have no boundaries to mark. Turn reader.markBoundaries off, or use another mode.',
      )
    }
  }

  private pipelineFor({
    minibatch,
    seed,
    inOrder,
    precision = 'float32',
    labelMatrix,
  }: FullEpochRequest): Pipeline {
    const { randomize, window } = this.index.request.reader
    const options: TimelineOptions = {
      items: minibatch.mode === 'frames' ? 'frames' : 'utterances',
      randomize: inOrder ? 'none' : randomize,
      bucket: minibatch.mode === 'utterances' && !inOrder ? minibatch.bucket : undefined,
      window,
      seed,
    }
    const signature = JSON.stringify([minibatch.mode, options, precision, labelMatrix])
    if (this.pipeline?.signature === signature) return this.pipeline
    this.dispose()
    const timeline = new Timeline(this.index.frames, this.chunks, options)
    const streams = new CorpusStreams(this.index, precision, labelMatrix)
    const tables = options.items === 'frames' ? new FrameTables(this.index, streams.outputs) : undefined
    const enumerator: SequenceEnumerator = {
      streams: streams.inputs,
      at: (position) => timeline.at(position),
      samplesIn: options.items === 'frames' ? (begin, end) => timeline.framesIn(begin, end) : undefined,
      load: (id) => tables?.get(id) ?? this.dataOf(id, streams, tables),
      gathererOf: (stream) => tables?.gathererOf(stream),
      keyOf: (id) => this.index.keys[id],
    }
    const packer = new packerOfMode[minibatch.mode](enumerator, streams.outputs, this.bufferSets)
    return (this.pipeline = { signature, timeline, streams, packer, tables })
  }

  private dataOf(id: number, streams: CorpusStreams, tables?: FrameTables): readonly SequenceData[] | null {
    const cached = this.cache.get(id)
    if (this.epoch && cached.epoch !== this.epoch) {
      const { loaded } = cached
      cached.supervised ??= 'reason' in loaded ? loaded : this.loader.supervise(loaded)
      const isUsable = !('reason' in loaded || 'reason' in cached.supervised)
      cached.data = isUsable ? streams.dataOf(augmented(loaded, this.epoch.request)) : null
      cached.epoch = this.epoch
    }
    if (cached.data) tables?.set(id, cached.data)
    return cached.data
  }

  private moveWindow(epoch: EpochState, timeline: Timeline, { sample, lanes }: Minibatch['position']): void {
    const { rank = 0, ranks = 1 } = epoch.request
    const byChunk = this.index.request.reader.distribution === 'chunks'
    const cursor = (byChunk ? lanes?.[rank].next : undefined) ?? sample
    if (cursor < epoch.windowValidUntil) return
    this.pipeline?.tables?.clear()
    const { chunks, validUntil } = timeline.windowAt(cursor)
    this.cache.want(
      chunks.filter(({ place }) => !byChunk || place % ranks === rank).map(({ chunk }) => chunk),
    )
    epoch.windowValidUntil = validUntil
  }
}

/** The masks depend on the seed, the epoch and the utterance alone, so every rank and a resumed run agree on them. */
function augmented(
  loaded: LoadedUtterance,
  { specAugment: config, seed, epoch }: EpochRequest,
): LoadedUtterance {
  if (!config) return loaded
  const randomBelow = randomFrom(seed, -epoch, loaded.index)
  const masked = specAugment(loaded.features[0], config, () => randomBelow(2 ** 32) / 2 ** 32)
  return { ...loaded, features: loaded.features.with(0, masked) }
}
