// Each operation in ONNX's terms. Every computed value is a [frames, size] matrix of one utterance.
import type { FloatArray } from '../../backend/tensor.ts'
import type { DenseActivation } from '../../graph/library.ts'
import type { Variable } from '../../graph/variable.ts'
import type { GraphWriter } from './graph-writer.ts'

export interface Translation {
  readonly writer: GraphWriter
  readonly operands: readonly Variable[]
  readonly attributes: Readonly<Record<string, unknown>>
  /** Of one output frame. */
  readonly size: number
  /** The name of some earlier value that has as many frames as the output. */
  readonly sameLength: () => string
  /** The ONNX name of an operand. */
  readonly input: (operand: number) => string
  /** The elements of an operand that must be a parameter or constant. */
  readonly stored: (operand: number) => FloatArray
}

type Translator = (translation: Translation) => string

const direct =
  (operator: string): Translator =>
  ({ writer, operands, input }) =>
    writer.node(operator, [...operands.keys()].map(input))

const activations: Readonly<Record<DenseActivation, string>> = {
  identity: 'Identity',
  sigmoid: 'Sigmoid',
  tanh: 'Tanh',
  relu: 'Relu',
}

const window: Translator = ({ writer, attributes, size, input }) =>
  framesAt(writer, input(0), attributes.offsets as number[], attributes.stride as number, size)

export const translators: Readonly<Record<string, Translator | undefined>> = {
  Sigmoid: direct('Sigmoid'),
  Tanh: direct('Tanh'),
  Exp: direct('Exp'),
  ReLU: direct('Relu'),
  Plus: direct('Add'),
  Minus: direct('Sub'),
  ElementTimes: direct('Mul'),
  LogSoftmax: direct('LogSoftmax'),
  Dropout: ({ input }) => input(0),
  Times: ({ writer, input }) => writer.node('MatMul', [input(1), input(0)]),
  Dense: ({ writer, attributes, input }) =>
    writer.node(activations[attributes.activation as DenseActivation], [
      writer.node('Gemm', [0, 1, 2].map(input)),
    ]),
  LayerNorm: ({ writer, attributes, size, input }) =>
    writer.node(
      'LayerNormalization',
      [input(0), writer.floats('ones', [size], new Float32Array(size).fill(1))],
      {
        epsilon: { float: attributes.epsilon as number },
      },
    ),
  Slice: ({ writer, attributes: { begin, end }, input }) =>
    writer.node('Slice', [input(0), ...[begin, end, 1].map((value) => writer.integers([value as number]))]),
  Splice: ({ writer, operands, input }) =>
    writer.node('Concat', [...operands.keys()].map(input), { axis: 1 }),
  ContextWindow: window,
  Subsample: window,
  Unstack({ writer, size, input, sameLength }) {
    const padded = writer.node('Reshape', [input(0), writer.integers([-1, size])])
    const frames = writer.node('Shape', [sameLength()], { end: 1 })
    return writer.node('Slice', [padded, writer.integers([0]), frames, writer.integers([0])])
  },
  LSTM: lstm,
  PlusScaled: ({ writer, attributes, input }) =>
    writer.node('Add', [input(0), scaled(writer, input(1), attributes.factor as number)]),
  BatchNorm({ writer, attributes, size, input, stored }) {
    const moments = stored(1)
    const scales = moments.slice(size).map((variance) => (variance + (attributes.epsilon as number)) ** -0.5)
    const centred = writer.node('Sub', [input(0), writer.floats('means', [size], moments.slice(0, size))])
    return writer.node('Mul', [centred, writer.floats('scales', [size], scales)])
  },
  Convolution({ writer, operands, attributes, input }) {
    const taps = tapsOf(writer, input(0), attributes.offsets as number[])
    return writer.node('MatMul', [
      writer.node('Reshape', [taps, writer.integers([-1, operands[1].shape[1]])]),
      input(1),
    ])
  },
  DepthwiseConvolution({ writer, attributes, input }) {
    const products = writer.node('Mul', [tapsOf(writer, input(0), attributes.offsets as number[]), input(1)])
    return writer.node('ReduceSum', [products, writer.integers([1])], { keepdims: 0 })
  },
  SelfAttention: selfAttention,
}

function scaled(writer: GraphWriter, x: string, factor: number): string {
  return writer.node('Mul', [x, writer.floats('factor', [], [factor])])
}

/** The number of frames of x, and [frames / stride, offsets]: each t * stride + offset. */
function positionsIn(
  writer: GraphWriter,
  x: string,
  offsets: readonly number[],
  stride: number,
): [frames: string, positions: string] {
  const frames = writer.node('Gather', [writer.node('Shape', [x]), writer.integers(0)])
  const centres = writer.node('Range', [writer.integers(0), frames, writer.integers(stride)])
  const column = writer.node('Unsqueeze', [centres, writer.integers([1])])
  return [frames, writer.node('Add', [column, writer.integers(offsets)])]
}

/** [frames, offsets, size]: each frame t + offset, with zeros beyond the ends. */
function tapsOf(writer: GraphWriter, x: string, offsets: readonly number[]): string {
  const [before, after] = [Math.max(0, -Math.min(...offsets)), Math.max(0, ...offsets)]
  const padded = writer.node('Pad', [x, writer.integers([before, 0, after, 0])])
  const [, positions] = positionsIn(
    writer,
    x,
    offsets.map((offset) => offset + before),
    1,
  )
  return writer.node('Gather', [padded, positions])
}

function selfAttention({ writer, attributes, size, input }: Translation): string {
  const heads = attributes.heads as number
  const parts = writer.node('Reshape', [input(0), writer.integers([-1, 3, heads, size / heads])])
  // A part is [frames, heads, head size] before it is transposed.
  const part = (index: number, perm: readonly number[]): string =>
    writer.node('Transpose', [writer.node('Gather', [parts, writer.integers(index)], { axis: 1 })], { perm })
  const queries = scaled(writer, part(0, [1, 0, 2]), Math.sqrt(heads / size))
  const weights = writer.node('Softmax', [writer.node('MatMul', [queries, part(1, [1, 2, 0])])])
  const mixed = writer.node('Transpose', [writer.node('MatMul', [weights, part(2, [1, 0, 2])])], {
    perm: [1, 0, 2],
  })
  return writer.node('Reshape', [mixed, writer.integers([-1, size])])
}

/** Joins frames t * stride + offset, with the edge frames repeated, into frames of `size` elements. */
export function framesAt(
  writer: GraphWriter,
  x: string,
  offsets: readonly number[],
  stride: number,
  size: number,
): string {
  const [frames, wanted] = positionsIn(writer, x, offsets, stride)
  const sources = writer.node('Clip', [
    wanted,
    writer.integers(0),
    writer.node('Sub', [frames, writer.integers(1)]),
  ])
  return writer.node('Reshape', [writer.node('Gather', [x, sources]), writer.integers([-1, size])])
}

/** ONNX's gates (input, output, forget, candidate) as places in our order. */
const gateOrder = [0, 3, 1, 2]

/** From rows of 4H gates to ONNX's [4H, rows]. */
function gateMajor(values: FloatArray, cells: number): Float32Array {
  const gates = 4 * cells
  const rows = values.length / gates
  return Float32Array.from(values, (_, at) => {
    const gate = Math.floor(at / rows)
    return values[(at % rows) * gates + gateOrder[Math.floor(gate / cells)] * cells + (gate % cells)]
  })
}

function lstm({ writer, operands, attributes, size: cells, input, stored }: Translation): string {
  const matrix = (operand: number): string => {
    const { name, shape } = operands[operand]
    return writer.floats(name || 'weights', [1, ...shape], gateMajor(stored(operand), cells))
  }
  // ONNX has a second bias, for the recurrent weights; it stays 0.
  const biases = new Float32Array(8 * cells)
  biases.set(gateMajor(stored(2), cells))
  const batchOfOne = writer.node('Unsqueeze', [input(0), writer.integers([1])])
  const hidden = writer.node(
    'LSTM',
    [batchOfOne, matrix(1), matrix(3), writer.floats(operands[2].name || 'bias', [1, 8 * cells], biases)],
    {
      hidden_size: cells,
      direction: attributes.reverse ? 'reverse' : 'forward',
    },
  )
  return writer.node('Reshape', [hidden, writer.integers([-1, cells])])
}
