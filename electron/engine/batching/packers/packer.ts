import type { FloatArray } from '../../backend/tensor.ts'
import type { ReaderConfig, ReaderPosition } from '../../schema/job/reader.ts'
import type { Layout } from '../../backend/layout.ts'
import { heapMemory, type MemoryProvider, StreamBuffer } from './buffers.ts'
import { type RowSources, writeClasses, writeDense, writeGathered, writeSparse } from './rows.ts'
import { checkStreams, describeShape } from './stream-checks.ts'
import { sampleSize, type SequenceEnumerator, type SparseSamples, type StreamDescription } from './streams.ts'

/** An epoch, and this process's part in it. */
export interface PackerConfig {
  /** The minibatch size, as each kind of packer counts it. */
  readonly size: number
  /** The epoch has the sequences that start from `begin` (default 0) up to `end` (default: the last). */
  readonly begin?: number
  readonly end?: number
  /** Resume here, inside that epoch. */
  readonly position?: ReaderPosition
  readonly rank?: number
  readonly ranks?: number
  readonly distribution?: ReaderConfig['distribution']
}

export type FullConfig<Config> = Config & Required<Omit<PackerConfig, 'position'>>

export interface PackedStream {
  readonly layout: Layout
  /** By the stream's storage: [rows, sample size] values, a class for each row, or sparse columns. */
  readonly data: FloatArray | Int32Array | SparseSamples
}

export interface PackedMinibatch {
  readonly streams: readonly PackedStream[]
  /** The first stream's layout as recurrent state sees it. */
  readonly stateLayout: Layout
  /** The enumerator's id for each sequence id of the first stream's layout. */
  readonly ids: Int32Array
  /** For each row of the first stream: the enumerator's id, -1 in gaps, and the sample's number. */
  readonly idOfRow: Int32Array
  readonly sampleOfRow: Int32Array
  /** The enumerator's ids of the unusable sequences that would have begun here. */
  readonly unusable: readonly number[]
  /** Planned for all ranks together. */
  readonly globalSamples: number
  readonly position: ReaderPosition
  readonly endOfSweep: boolean
  readonly endOfEpoch: boolean
  /** The corpus key of a sequence id of the first stream's layout. */
  keyOf(sequenceId: number): string
}

/** What a kind of packer decides. */
export interface Plan extends Omit<
  PackedMinibatch,
  'streams' | 'stateLayout' | 'idOfRow' | 'sampleOfRow' | 'keyOf'
> {
  /** One for each stream. */
  readonly arrangements: readonly { readonly layout: Layout; readonly rows: RowSources }[]
  readonly stateLayout?: Layout
}

/** Pulls sequences from an enumerator, and writes each stream into the next of its rotating buffers. */
export abstract class Packer<Config extends PackerConfig = PackerConfig> {
  private config: FullConfig<Config> | null = null
  /** [buffer set][stream] */
  private buffers: StreamBuffer[][] = []
  private turn = 0
  private readonly shapes: (readonly number[] | null)[]

  /** A minibatch stays valid through the next `bufferSets - 1` reads. */
  constructor(
    protected readonly enumerator: SequenceEnumerator,
    protected readonly outputs: readonly StreamDescription[] = enumerator.streams,
    private readonly bufferSets = 2,
  ) {
    if (!Number.isInteger(bufferSets) || bufferSets < 1) {
      throw new RangeError(`A packer needs at least one set of buffers, not ${bufferSets}.`)
    }
    checkStreams(enumerator.streams, outputs)
    this.shapes = enumerator.streams.map((stream) => stream.shape)
  }

  /** Starts an epoch. A stream keeps its buffers as long as it keeps its provider. */
  configure(config: Config, providers: readonly MemoryProvider[] = this.outputs.map(() => heapMemory)): void {
    const { size, begin = 0, end = Infinity, rank = 0, ranks = 1, distribution = 'split' } = config
    if (!Number.isInteger(size) || size < 1) {
      throw new RangeError(`The minibatch size must be a whole number above 0, not ${size}.`)
    }
    if (!Number.isInteger(rank) || !Number.isInteger(ranks) || rank < 0 || rank >= ranks) {
      throw new RangeError(`There is no rank ${rank} among ${ranks}; ranks count from 0.`)
    }
    if (providers.length !== this.outputs.length) {
      throw new RangeError(
        `${this.outputs.length} streams need a memory provider each, but ${providers.length} were given.`,
      )
    }
    const full = { ...config, begin, end, rank, ranks, distribution }
    this.start(full)
    this.config = full
    this.buffers = Array.from({ length: this.bufferSets }, (_, set) =>
      providers.map((provider, stream) => {
        const old = this.buffers.at(set)?.[stream]
        if (old?.provider === provider) return old
        old?.release()
        return new StreamBuffer(provider)
      }),
    )
  }

  /** The next minibatch; null after the epoch's last. */
  read(): PackedMinibatch | null {
    if (!this.config) throw new Error('Configure the packer before reading from it.')
    const plan = this.plan(this.config)
    if (!plan) return null
    const { arrangements, ids, unusable, globalSamples, position, endOfSweep, endOfEpoch } = plan
    const buffers = this.buffers[this.turn]
    this.turn = (this.turn + 1) % this.bufferSets
    return {
      ids,
      unusable,
      globalSamples,
      position,
      endOfSweep,
      endOfEpoch,
      streams: arrangements.map(({ layout, rows }, stream) => ({
        layout,
        data: this.write(stream, rows, buffers[stream]),
      })),
      stateLayout: plan.stateLayout ?? arrangements[0].layout,
      idOfRow: arrangements[0].rows.ids,
      sampleOfRow: arrangements[0].rows.samples,
      keyOf: (sequenceId) => this.keyOf(ids, sequenceId),
    }
  }

  /** Gives all buffers back to their providers. */
  dispose(): void {
    for (const buffer of this.buffers.flat()) buffer.release()
  }

  protected abstract start(config: FullConfig<Config>): void

  protected abstract plan(config: FullConfig<Config>): Plan | null

  private write(stream: number, rows: RowSources, buffer: StreamBuffer): PackedStream['data'] {
    const { name, precision, storage } = this.outputs[stream]
    if (!this.enumerator.streams[stream].shape) this.checkShapes(stream, rows)
    const job = { name, stream, size: sampleSize(this.shapes[stream] ?? [0]), precision, rows, buffer }
    const gatherer = this.enumerator.gathererOf?.(stream)
    if (gatherer) return writeGathered(job, gatherer, storage === 'classes')
    if (storage === 'classes') return writeClasses(job)
    return storage === 'sparse' ? writeSparse(job) : writeDense(job)
  }

  private checkShapes(stream: number, rows: RowSources): void {
    const { name, shape: outputShape } = this.outputs[stream]
    for (const data of new Set(rows.data)) {
      if (!data) continue
      const { shape } = data[stream]
      if (!shape)
        throw new RangeError(`Stream "${name}" has no known shape, and a sequence of it gives none.`)
      const expected = describeShape((this.shapes[stream] ??= shape))
      if (describeShape(shape) !== expected) {
        throw new RangeError(
          `Stream "${name}" has samples of shape ${expected} and of shape ${describeShape(shape)}. Give all one shape.`,
        )
      }
      if (outputShape && sampleSize(outputShape) !== sampleSize(shape)) {
        throw new RangeError(
          `Stream "${name}" has samples of shape ${expected}, which do not fit ${describeShape(outputShape)}.`,
        )
      }
    }
  }

  private keyOf(ids: Int32Array, sequenceId: number): string {
    if (!this.enumerator.keyOf)
      throw new Error('These sequences have no keys: their enumerator has no keyOf.')
    if (ids[sequenceId] === undefined) throw new RangeError(`The minibatch has no sequence ${sequenceId}.`)
    return this.enumerator.keyOf(ids[sequenceId])
  }
}

/** How many of `total` part k of n gets. */
export function shareOf(total: number, part: number, parts: number): number {
  return Math.floor(total / parts) + (part < total % parts ? 1 : 0)
}

/** How many the parts before k get. */
export function sharesBefore(total: number, part: number, parts: number): number {
  return part * Math.floor(total / parts) + Math.min(part, total % parts)
}
