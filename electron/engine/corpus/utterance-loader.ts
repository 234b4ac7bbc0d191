// Reads utterances of an indexed corpus from disk.
import { readerAddon } from '../backend/reader-kernels.ts'
import type { SegmentLattice } from '../backend/sequence-kernels.ts'
import type { Matrix } from '../formats/matrix.ts'
import { InputError, isUnreachableFile } from '../schema/errors.ts'
import { type Skipped, skipped } from '../schema/outcome.ts'
import {
  boundariesOf,
  columnOf,
  labelSegmentsOf,
  markedSegments,
  segmentField,
  spreadOverFrames,
  trimAlignment,
} from './labels/alignments.ts'
import type { CorpusIndex } from './index/corpus-index.ts'
import type {
  CorpusRequest,
  CtcTarget,
  NamedSegment,
  SupervisedUtterance,
  Supervision,
  Utterance,
  UtteranceInfo,
} from './corpus-types.ts'
import { loadMatrix, type MatrixEntry } from '../formats/matrix-files.ts'
import { referencePhonesOf } from './lattices/cntk-family.ts'
import type { Hmm } from './lattices/hmm.ts'
import { unitsOfTransitions } from './lattices/kaldi-family.ts'
import { type LatticeSource, openHmm, openLatticeSource } from './lattices/source.ts'
import { getRecord } from './index/page-store.ts'
import { isIntactHtk } from '../formats/htk/features.ts'
import { withSource } from '../formats/io/bytes.ts'

/** Gives room for so many feature values. */
export type Allocate = (length: number) => Float32Array

export interface LoadedUtterance extends UtteranceInfo {
  readonly index: number
  readonly features: readonly Matrix[]
  /** One for each stream of frame labels. */
  readonly alignments: readonly { readonly classes: Int32Array; readonly segmentStarts: Int32Array }[]
}

export function openLatticesFor({ needs, corpus }: CorpusRequest): LatticeSource | null {
  return needs === 'lattices' ? openLatticeSource(corpus) : null
}

function loadFeatures(entry: MatrixEntry, mostFrames: number, allocate?: Allocate): Matrix {
  const frames = Math.min(entry.frames, mostFrames)
  const room = allocate?.(frames * entry.dim)
  const matrix = loadMatrix(frames === entry.frames ? entry : { ...entry, frames }, room)
  if (!room || matrix.data === room || matrix.data instanceof Float64Array) return matrix
  room.set(matrix.data)
  return { rows: frames, cols: entry.dim, data: room }
}

/** The first frame with a value that float32 cannot hold; -1 if there is none. */
function firstBadFrame({ cols, data }: Matrix): number {
  const at = readerAddon().firstNotFinite(data instanceof Float32Array ? data : new Float32Array(data))
  return at < 0 ? at : Math.floor(at / cols)
}

export class UtteranceLoader {
  private knownHmm: Hmm | null | undefined
  /** Stands in for the stored alignment of the main stream. */
  private relabelling: Int32Array | undefined

  constructor(
    private readonly index: CorpusIndex,
    private knownLattices?: LatticeSource | null,
  ) {}

  get lattices(): LatticeSource | null {
    return (this.knownLattices ??= openLatticesFor(this.index.request))
  }

  get hmm(): Hmm | null {
    return (this.knownHmm ??= this.lattices?.hmm ?? openHmm(this.index.request.corpus))
  }

  /** A loader for one utterance only, whose frame labels are `record`. */
  relabelled(record: Int32Array): UtteranceLoader {
    const loader = new UtteranceLoader(this.index, this.lattices)
    loader.knownHmm = this.hmm
    loader.relabelling = record
    return loader
  }

  /** Features and frame labels. A file that cannot be read is an error. */
  load(index: number, allocate?: Allocate): LoadedUtterance | Skipped {
    const damaged = this.index.features.find((entries) => !this.isIntact(entries[index]))
    if (damaged) return skipped({ kind: 'wrongChecksum', file: damaged[index].store.file })
    const frames = this.index.frames[index]
    const features = this.index.features.map((entries) => loadFeatures(entries[index], frames, allocate))
    for (const [input, matrix] of features.entries()) {
      const frame = firstBadFrame(matrix)
      if (frame >= 0)
        return skipped({ kind: 'featuresNotFinite', frame, stream: this.index.inputs[input].name })
    }
    const alignments = this.index.alignments.map((_, stream) => {
      const { labels, starts } = this.labelSegmentsOf(index, stream)
      return { classes: spreadOverFrames(labels, starts, frames), segmentStarts: starts }
    })
    return { index, key: this.index.keys[index], frames, features, alignments }
  }

  /** Adds what the request's criterion needs. */
  supervise({ index, key, frames, alignments }: LoadedUtterance): SupervisedUtterance | Skipped {
    const { needs } = this.index.request
    const utterance = { index, key, frames, reference: alignments.at(0)?.classes }
    if (needs === 'nothing' || needs === 'frame-labels') return utterance
    if (needs !== 'lattices') return { ...utterance, target: this.targetOf(index) }
    const lattice = this.latticeOf(key, frames)
    return 'reason' in lattice ? lattice : { ...utterance, ...this.referenceUnitsOf(index), lattice }
  }

  /** What an inspector shows. */
  describe({
    index,
    features,
    alignments,
  }: LoadedUtterance): Pick<Utterance, 'features' | 'labels' | 'words' | 'segments'> {
    const { transcripts, pages, vocabulary } = this.index
    const segments =
      alignments.length > 0 ? this.namedSegmentsOf(index) : { states: [], phones: [], words: [] }
    const words =
      transcripts[index] < 0
        ? segments.words.map(({ name }) => name)
        : Array.from(getRecord(pages, transcripts[index]), (word) => vocabulary[word])
    return { features, labels: alignments.map(({ classes }) => classes), words, segments }
  }

  labelSegmentsOf(utterance: number, stream: number): { labels: Int32Array; starts: Int32Array } {
    return labelSegmentsOf(this.alignmentOf(utterance, stream), this.index.classOfValue[stream])
  }

  targetOf(utterance: number): CtcTarget {
    if (this.index.request.needs === 'ctc-frame-labels') return this.labelSegmentsOf(utterance, 0)
    const record = getRecord(this.index.pages, this.index.targets[utterance])
    return { labels: record.slice(0, record.length / 2), wordOfLabel: record.slice(record.length / 2) }
  }

  private isIntact({ store }: MatrixEntry): boolean {
    if (store.format !== 'htk' || !store.header.checksum) return true
    return withSource(store.file, (source) => isIntactHtk(source, store.header))
  }

  private alignmentOf(utterance: number, stream: number): Int32Array {
    const { pages, alignments, frames } = this.index
    const record = (stream === 0 && this.relabelling) || getRecord(pages, alignments[stream][utterance])
    return trimAlignment(record, frames[utterance])
  }

  private latticeOf(key: string, frames: number): SegmentLattice | Skipped {
    const source = this.lattices as LatticeSource
    try {
      const lattice = source.load(key)
      return lattice.frames === frames
        ? lattice
        : skipped({ kind: 'latticeLength', frames, other: lattice.frames })
    } catch (error) {
      // A lost disk would otherwise pass for a corpus of bad lattices.
      if (!(error instanceof InputError) || isUnreachableFile(error)) throw error
      return skipped({ kind: 'unusableLattice', detail: error.message })
    }
  }

  private referenceUnitsOf(utterance: number): Pick<Supervision, 'referencePhones' | 'referenceUnits'> {
    const { hmm } = this
    const record = this.alignmentOf(utterance, 0)
    if (hmm?.convention === 'kaldi') {
      if (!this.index.classOfValue[0]) return {}
      const units = unitsOfTransitions(columnOf(record, segmentField.value), hmm)
      return { referenceUnits: spreadOverFrames(units, boundariesOf(record)) }
    }
    const phones = markedSegments(record, segmentField.unit, this.index.vocabulary)
    // Only realignment needs these, and it says so if they are missing.
    if (!hmm || phones.at(0)?.firstFrame !== 0 || !phones.every(({ name }) => hmm.unitIds.has(name)))
      return {}
    const referencePhones = referencePhonesOf(phones, hmm)
    const units = phones.map((_, phone) => referencePhones[3 * phone])
    const starts = phones.map(({ firstFrame }) => firstFrame)
    return { referencePhones, referenceUnits: spreadOverFrames(units, starts, this.index.frames[utterance]) }
  }

  private namedSegmentsOf(utterance: number): Utterance['segments'] {
    const { vocabulary, labelStreams, frames } = this.index
    const record = this.alignmentOf(utterance, 0)
    const { labels, starts } = this.labelSegmentsOf(utterance, 0)
    const states = Array.from(labels, (label, at): NamedSegment => ({
      name: labelStreams[0].classNames[label],
      firstFrame: starts[at],
      frames: (starts[at + 1] ?? frames[utterance]) - starts[at],
    }))
    return {
      states,
      phones: markedSegments(record, segmentField.unit, vocabulary),
      words: markedSegments(record, segmentField.word, vocabulary),
    }
  }
}
