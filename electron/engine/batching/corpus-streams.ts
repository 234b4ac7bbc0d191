// A corpus as packers see it, and their output as training sees it.
import type { FloatArray } from '../backend/tensor.ts'
import type { Matrix } from '../formats/matrix.ts'
import type { Precision } from '../schema/device.ts'
import type { CorpusIndex } from '../corpus/index/corpus-index.ts'
import type { LabelStream, SkippedUtterance } from '../corpus/corpus-types.ts'
import type { EpochRequest, Minibatch, MinibatchLabels, MinibatchUtterance } from './minibatch.ts'
import type { PackedMinibatch } from './packers/packer.ts'
import type { SequenceData, SparseSamples, SparseSequence, StreamDescription } from './packers/streams.ts'
import type { LoadedUtterance } from '../corpus/utterance-loader.ts'

type LabelMatrix = EpochRequest['labelMatrix']

/** The streams are the inputs, then each frame label stream's classes and perhaps its matrix. */
export class CorpusStreams {
  readonly inputs: StreamDescription[] = []
  readonly outputs: StreamDescription[] = []
  private readonly labels: { readonly stream: LabelStream; readonly matrix: LabelMatrix }[]

  constructor(
    private readonly index: CorpusIndex,
    precision: Precision,
    labelMatrix: LabelMatrix,
  ) {
    const add = (name: string, size: number, from: StreamDescription['storage'], to = from): void => {
      const input = {
        id: this.inputs.length,
        name,
        shape: [size],
        precision: 'float32',
        storage: from,
      } as const
      this.inputs.push(input)
      this.outputs.push({ ...input, precision, storage: to })
    }
    this.labels = index.labelStreams
      .filter((stream) => !stream.ctc || stream.ctc.unit === 'states')
      .map((stream) => ({ stream, matrix: labelMatrix ?? (stream.targets && 'dense') }))
    for (const { name, dim } of index.inputs) add(name, dim, 'dense')
    for (const { stream, matrix } of this.labels) {
      add(stream.name, stream.count, 'classes')
      if (matrix) add(`${stream.name} matrix`, stream.targets?.cols ?? stream.count, 'sparse', matrix)
    }
  }

  dataOf({ frames: samples, features, alignments }: LoadedUtterance): SequenceData[] {
    const data: SequenceData[] = features.map(({ data: values }, input) => ({
      samples,
      values,
      context: this.index.inputs[input].context,
    }))
    this.labels.forEach(({ stream, matrix }, number) => {
      const { classes, segmentStarts } = alignments[number]
      data.push({ samples, indices: classes })
      if (!matrix) return
      if (stream.targets) data.push(targetRows(classes, stream.targets))
      else if (!this.index.request.reader.markBoundaries) data.push({ samples, indices: classes })
      else {
        const values = new Float32Array(samples).fill(1)
        for (const start of segmentStarts) values[start] = 2
        data.push({ samples, indices: classes, values })
      }
    })
    return data
  }

  minibatchOf(
    packed: PackedMinibatch,
    utterances: readonly MinibatchUtterance[],
    skipped: readonly SkippedUtterance[],
  ): Minibatch {
    let stream = 0
    const next = (): unknown => packed.streams[stream++].data
    const features = this.index.inputs.map(({ name }) => [name, next() as FloatArray] as const)
    const labels = this.labels.map(({ stream: { name }, matrix }): [string, MinibatchLabels] => {
      const classes = next() as Int32Array
      if (matrix === 'dense') return [name, { classes, dense: next() as FloatArray }]
      return [name, matrix ? { classes, sparse: next() as SparseSamples } : { classes }]
    })
    let frames = 0
    for (let row = 0; row < packed.idOfRow.length; row++) if (packed.idOfRow[row] >= 0) frames++
    return {
      layout: packed.streams[0].layout,
      stateLayout: packed.stateLayout,
      frames,
      globalFrames: packed.globalSamples,
      features: Object.fromEntries(features),
      labels: Object.fromEntries(labels),
      utterances,
      utteranceOfRow: packed.idOfRow,
      frameOfRow: packed.sampleOfRow,
      skipped,
      position: packed.position,
      endOfSweep: packed.endOfSweep,
      endOfEpoch: packed.endOfEpoch,
    }
  }
}

function targetRows(classes: Int32Array, { cols, data }: Matrix): SparseSequence {
  const indices: number[] = []
  const starts = new Int32Array(classes.length + 1)
  classes.forEach((id, frame) => {
    for (let col = 0; col < cols; col++) if (data[id * cols + col] !== 0) indices.push(col)
    starts[frame + 1] = indices.length
  })
  return { samples: classes.length, indices: Int32Array.from(indices), starts }
}
