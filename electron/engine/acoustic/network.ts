import type { Device } from '../backend/device.ts'
import { hostArrayTypes } from '../backend/tensor.ts'
import type { Matrix } from '../formats/matrix.ts'
import type { StoredTensor } from '../formats/safetensors.ts'
import { Plan } from '../graph/execution/plan.ts'
import { type WeightEntry, Weights } from '../graph/execution/weights.ts'
import { buildModel, type Model, type ModelOptions } from '../networks/model.ts'
import type { Corpus } from '../corpus/corpus.ts'
import { layoutOfOne, rowSpanOf } from '../backend/layout.ts'
import type { Minibatch } from '../batching/minibatch.ts'
import { InputError } from '../schema/errors.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import { chunksOf, joinChunks } from './chunks.ts'

export type NetworkShape = Pick<StageSetup, 'model' | 'inputs' | 'outputs'>

type Tensors = ReadonlyMap<string, StoredTensor>
type Inputs = Pick<Minibatch, 'features' | 'stateLayout'>

/** In frames: five minutes at a time, with five seconds of context on each side. */
const chunking = { most: 30_000, margin: 500 }

/** A model with its weights on a device. */
export class Network {
  readonly weights: Weights
  private forwardPlan: Plan | undefined

  /** With the model's fresh weights. */
  constructor(
    device: Device,
    readonly model: Model,
  ) {
    this.weights = new Weights(
      device,
      model.outputs.map(({ logits }) => logits),
    )
  }

  /** With fresh weights. */
  static async build(
    device: Device,
    { model, inputs, outputs }: NetworkShape,
    options: Omit<ModelOptions, 'inputs' | 'outputs'>,
  ): Promise<Network> {
    return new Network(device, await buildModel(model, { ...options, inputs, outputs }))
  }

  private get entries(): WeightEntry[] {
    return [...this.weights.parameters, ...this.weights.constants]
  }

  /** Parameters and named constants, with row-major shapes. */
  tensors(): Map<string, StoredTensor> {
    const type = hostArrayTypes[this.model.precision]
    return new Map(
      this.entries.map(({ name, shape, tensor }) => [
        name,
        { shape: shape.toReversed(), data: tensor.read(new type(tensor.size)) },
      ]),
    )
  }

  /** Takes every tensor of the same name and shape. Returns the names of the weights that found none. */
  load(tensors: Tensors): string[] {
    return this.entries.flatMap(({ name, shape, tensor }) => {
      const stored = tensors.get(name)
      if (stored?.shape.join() !== shape.toReversed().join()) return [name]
      tensor.write(new hostArrayTypes[this.model.precision](stored.data))
      return []
    })
  }

  /** Like `load`, for a checkpoint of this very model. */
  restore(tensors: Tensors): void {
    const [missing] = this.load(tensors)
    if (missing !== undefined) {
      throw new InputError(
        `The checkpoint has no weights that fit "${missing}". The corpus's sizes or the model's module have changed since; put them back.`,
      )
    }
  }

  /** Sets the mean and deviation of each input for which `isWanted`, given the name of its mean, holds. */
  normalizeFor(corpus: Corpus, isWanted: (meanName: string) => boolean): void {
    const type = hostArrayTypes[this.model.precision]
    for (const { name, mean, inverseDeviation } of this.model.inputs) {
      if (!isWanted(mean.name)) continue
      const statistics = corpus.featureStatistics(name)
      this.weights.tensorOf(mean).write(new type(statistics.mean))
      this.weights.tensorOf(inverseDeviation).write(new type(statistics.inverseDeviation))
    }
  }

  feed(plan: Plan, { features, stateLayout }: Inputs): void {
    for (const { name, variable } of this.model.inputs) plan.feed(variable, features[name], stateLayout)
  }

  /** The logits of each whole utterance of a minibatch, by sequence id: [output frames, classes]. */
  logitsOf(minibatch: Inputs, output = 0): Matrix[] {
    const { sequences, channels, steps } = minibatch.stateLayout
    if (sequences.length > 1 || channels > 1 || steps <= chunking.most) return this.forward(minibatch, output)
    const step = this.model.subsampling
    const chunks = chunksOf(steps, { ...chunking, step })
    const outputs = chunks.map(({ from, to }) => {
      const features = Object.fromEntries(
        this.model.inputs.map(({ name, dim }) => [
          name,
          minibatch.features[name].subarray(from * dim, to * dim),
        ]),
      )
      return this.forward({ features, stateLayout: layoutOfOne(to - from) }, output)[0]
    })
    return [joinChunks(chunks, outputs, step)]
  }

  private forward(minibatch: Inputs, output: number): Matrix[] {
    const plan = (this.forwardPlan ??= new Plan(this.weights, {
      outputs: this.model.outputs.map(({ logits }) => logits),
    }))
    const { logits, classes } = this.model.outputs[output]
    this.feed(plan, minibatch)
    plan.forward({ retain: false, only: [logits] })
    const [tensor, layout] = [plan.tensorOf(logits), plan.layoutOf(logits)]
    return layout.sequences
      .toSorted((a, b) => a.id - b.id)
      .map((sequence) => {
        const { firstRow, rowStep, frames } = rowSpanOf(layout, sequence)
        const data = tensor
          .rowRange(firstRow, frames, rowStep)
          .read(new hostArrayTypes[this.model.precision](frames * classes))
        return { rows: frames, cols: classes, data }
      })
  }

  dispose(): void {
    this.forwardPlan?.dispose()
    this.weights.dispose()
  }
}
