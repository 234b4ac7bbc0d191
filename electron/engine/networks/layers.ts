import { type FloatArray, hostArrayTypes } from '../backend/tensor.ts'
import { checkCount, invalidArgument } from '../graph/errors.ts'
import * as graph from '../graph/library.ts'
import { variableOf } from '../graph/operand.ts'
import { randomFor } from '../graph/seeds.ts'
import { describeShape } from '../graph/shape.ts'
import type { Precision } from '../schema/device.ts'

/** Uniform random numbers with this mean (default 0) and standard deviation. */
export interface Distribution {
  readonly mean?: number
  readonly deviation: number
}

export interface DenseOptions {
  readonly activation?: graph.DenseActivation
  /** Default: what suits the activation. */
  readonly weights?: Distribution
  readonly bias?: Distribution
}

type Constraint = Pick<graph.ParameterOptions, 'semiOrthogonal'>

const zeros: Distribution = { deviation: 0 }
const between = (low: number, high: number): Distribution => ({
  mean: (low + high) / 2,
  deviation: (high - low) / Math.sqrt(12),
})

/** Of the weights of a layer of `from` inputs and `to` outputs. */
export const initialDeviation: Readonly<Record<graph.DenseActivation, (from: number, to: number) => number>> =
  {
    identity: (from, to) => Math.sqrt(2 / (from + to)),
    tanh: (from, to) => Math.sqrt(2 / (from + to)),
    relu: (from) => Math.sqrt(2 / from),
    // Kaldi nnet1's gain: the sigmoid's slope is at most 1/4, so smaller weights let no gradient reach the first layer.
    sigmoid: (from, to) => 3.5 * Math.sqrt(2 / (from + to)),
  }

/** Makes layers with freshly initialised parameters. A parameter's values depend only on the seed and its name. */
export class Layers {
  private readonly names = new Set<string>()

  constructor(
    readonly precision: Precision,
    private readonly seed: number,
  ) {}

  parameter(
    name: string,
    shape: graph.Shape,
    { mean = 0, deviation }: Distribution,
    constraint: Constraint = {},
  ): graph.Parameter {
    this.claim(name)
    const draw = (): FloatArray => {
      const values = new hostArrayTypes[this.precision](graph.totalSize(shape))
      const random = randomFor(name, this.seed)
      const range = deviation * Math.sqrt(12)
      for (let index = 0; index < values.length; index++) {
        values[index] = mean + (random(2 ** 32) / 2 ** 32 - 0.5) * range
      }
      return values
    }
    return new graph.Parameter(shape, draw, { ...constraint, name, dataType: this.precision })
  }

  /** A scalar of the model's precision, such as a delay's initial value. */
  scalar(value: number): graph.Constant {
    return new graph.Constant([], value, { dataType: this.precision })
  }

  dense(name: string, x: graph.Operand, width: number, options: DenseOptions = {}): graph.GraphFunction {
    checkCount(`The width of "${name}"`, width)
    const { activation = 'identity' } = options
    const from = widthOf(x)
    // An unknown activation is for `dense` to refuse.
    const weights = options.weights ?? { deviation: initialDeviation[activation]?.(from, width) ?? 0 }
    // Negative biases keep most sigmoid units near 0, so that the next layer's inputs are nearly centred.
    const bias = options.bias ?? (activation === 'sigmoid' ? between(-4, 0) : zeros)
    return graph.dense(
      x,
      this.parameter(`${name}.weights`, [width, from], weights),
      this.parameter(`${name}.bias`, [width], bias),
      { activation, name },
    )
  }

  lstm(name: string, x: graph.Operand, cells: number, { reverse = false } = {}): graph.GraphFunction {
    checkCount(`The number of cells of "${name}"`, cells)
    const from = widthOf(x)
    const weights = this.parameter(`${name}.weights`, [4 * cells, from], { deviation: Math.sqrt(1 / from) })
    const recurrentWeights = this.parameter(
      `${name}.recurrentWeights`,
      [4 * cells, cells],
      between(-(cells ** -0.5), cells ** -0.5),
    )
    const bias = this.parameter(`${name}.bias`, [4 * cells], zeros)
    // The forget gates start open, so that gradients reach far back from the first update on.
    bias.write(bias.read().fill(1, cells, 2 * cells))
    return graph.lstm(x, { weights, recurrentWeights, bias }, { reverse, name })
  }

  /** With no bias and no activation. */
  convolution(
    name: string,
    x: graph.Operand,
    width: number,
    offsets: readonly number[],
    constraint?: Constraint,
  ): graph.GraphFunction {
    checkCount(`The width of "${name}"`, width)
    const from = widthOf(x) * offsets.length
    const weights = this.parameter(`${name}.weights`, [width, from], { deviation: from ** -0.5 }, constraint)
    return graph.convolution(x, weights, offsets, { name })
  }

  depthwiseConvolution(name: string, x: graph.Operand, offsets: readonly number[]): graph.GraphFunction {
    const taps = offsets.length
    const weights = this.parameter(`${name}.weights`, [widthOf(x), taps], { deviation: taps ** -0.5 })
    return graph.depthwiseConvolution(x, weights, offsets, { name })
  }

  /** Its running moments are the constant `<name>.moments`, which checkpoints keep. */
  batchNorm(name: string, x: graph.Operand): graph.GraphFunction {
    const width = widthOf(x)
    const start = new Float64Array(2 * width).fill(1, width)
    const moments = new graph.Constant([width, 2], start, {
      name: this.claim(`${name}.moments`),
      dataType: this.precision,
    })
    return graph.batchNorm(x, moments, { name })
  }

  /** Adds nothing to the graph at a rate of 0. */
  dropout(name: string, x: graph.Operand, rate: number): graph.Operand {
    return rate > 0 ? graph.dropout(x, rate, { name: `${name}.dropout` }) : x
  }

  /** Joins the frames t * stride + offset. */
  framesAt(name: string, x: graph.Operand, offsets: readonly number[], stride = 1): graph.Operand {
    if (stride > 1) return graph.subsample(x, stride, { offsets, name })
    return offsets.length === 1 && offsets[0] === 0 ? x : graph.contextWindow(x, offsets, { name })
  }

  /** Joins each run of `stride` frames with `context` more on each side. */
  framesAround(name: string, x: graph.Operand, stride: number, context: number): graph.Operand {
    const offsets = Array.from({ length: stride + 2 * context }, (_, index) => index - context)
    return this.framesAt(`${name}.context`, x, offsets, stride)
  }

  private claim(name: string): string {
    if (this.names.has(name))
      throw invalidArgument(`Two parameters are named "${name}". Give each layer its own name.`)
    this.names.add(name)
    return name
  }
}

function widthOf(x: graph.Operand): number {
  const { shape } = variableOf(x)
  if (shape.length !== 1)
    throw invalidArgument(`A layer takes a vector a frame, but got the shape ${describeShape(shape)}.`)
  return graph.totalSize(shape)
}
