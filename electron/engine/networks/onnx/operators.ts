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
}

/** Joins frames t * stride + offset, with the edge frames repeated, into frames of `size` elements. */
export function framesAt(
  writer: GraphWriter,
  x: string,
  offsets: readonly number[],
  stride: number,
  size: number,
): string {
  const frames = writer.node('Gather', [writer.node('Shape', [x]), writer.integers(0)])
  const centres = writer.node('Range', [writer.integers(0), frames, writer.integers(stride)])
  const wanted = writer.node('Add', [
    writer.node('Unsqueeze', [centres, writer.integers([1])]),
    writer.integers(offsets),
  ])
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
