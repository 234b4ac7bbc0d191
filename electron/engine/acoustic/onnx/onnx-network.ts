// Rows of input through an ONNX graph to rows of logits, whatever the order of the graph's axes.
import { holdsProbabilities, type FloatMatrix } from '../../formats/matrix.ts'
import { InputError, messageOf } from '../../schema/errors.ts'
import { chunksOf, joinChunks } from '../chunks.ts'
import type { FrontEnd } from './front-ends.ts'
import type { Feed, OnnxSession } from './session.ts'

/** Attention takes memory by the square of the length, and these models are trained on about half a minute at most. */
const chunkSeconds = { most: 40, margin: 4 }
/** A whole number of frames at every usual rate. */
const probeSeconds = 0.96

function transposed({ rows, cols, data }: FloatMatrix): FloatMatrix {
  return {
    rows: cols,
    cols: rows,
    data: data.map((_, at) => data[(at % rows) * cols + Math.floor(at / rows)]),
  }
}

/** The input, and its length or a mask of ones for any other that the graph asks for. */
function feedsOf({ inputs }: OnnxSession, { input, axes }: FrontEnd, matrix: FloatMatrix): Map<string, Feed> {
  const { rows, cols } = matrix
  const dims = {
    'batch-rows': [1, rows],
    'batch-rows-values': [1, rows, cols],
    'batch-values-rows': [1, cols, rows],
    'rows-values': [rows, cols],
  }[axes]
  return new Map(
    inputs.map(({ name, shape }): [string, Feed] => {
      if (name === input.name)
        return [name, { dims, data: (axes === 'batch-values-rows' ? transposed(matrix) : matrix).data }]
      return [
        name,
        shape.length === 2
          ? { dims: [1, rows], data: new Float32Array(rows).fill(1) }
          : { dims: shape.map(() => 1), data: Float32Array.of(rows) },
      ]
    }),
  )
}

export interface OnnxNetwork {
  readonly classes: number
  /** Rows of input to a row of logits. */
  readonly stride: number
  /** [frames, classes]. */
  logitsOf(input: FloatMatrix): Promise<FloatMatrix>
}

/** Runs the graph on two lengths of noise, which shows its frame rate, which axis is time, and what its values are. */
export async function probeNetwork(session: OnnxSession, frontEnd: FrontEnd): Promise<OnnxNetwork> {
  const { file, outputs } = session
  const floats = outputs.filter(({ type }) => type === 'float32')
  const output = floats.find(({ name }) => /logit|log_?prob|logPosteriors|ctc/i.test(name)) ?? floats.at(0)
  if (!output)
    throw new InputError('gives no scores as float32. Export a CTC model with float32 outputs.', { file })
  const run = async (input: FloatMatrix): Promise<FloatMatrix> => {
    const { dims, data } = await session.run(feedsOf(session, frontEnd, input), output.name)
    const [rows, cols] = dims.length === 3 ? dims.toSpliced(dims.indexOf(1), 1) : dims
    return { rows, cols, data }
  }
  const inRows = (seconds: number): number => Math.round(seconds / frontEnd.secondsPerRow)
  const probe = (rows: number): Promise<FloatMatrix> => {
    const data = new Float32Array(rows * frontEnd.valuesPerRow).map((_, at) => Math.sin(at * at))
    return run({ rows, cols: frontEnd.valuesPerRow, data }).catch((error) => {
      throw new InputError(
        `fails on a second or two of sound (${messageOf(error).slice(0, 300)}). Export it with a time axis of any length.`,
        { file },
      )
    })
  }
  const [short, long] = [await probe(inRows(probeSeconds)), await probe(2 * inRows(probeSeconds))]
  const isTransposed = long.rows === short.rows
  const inOrder = (matrix: FloatMatrix): FloatMatrix => (isTransposed ? transposed(matrix) : matrix)
  const gained = inOrder(long).rows - inOrder(short).rows
  if (!(gained > 0) || inOrder(long).cols !== inOrder(short).cols)
    throw new InputError(
      `its output ${output.name} has no score for each frame and class. Export the model with its CTC layer.`,
      { file },
    )
  const stride = Math.max(1, Math.round(inRows(probeSeconds) / gained))
  const areProbabilities = holdsProbabilities(inOrder(long))
  const chunking = { most: inRows(chunkSeconds.most), margin: inRows(chunkSeconds.margin), step: stride }
  return {
    classes: inOrder(long).cols,
    stride,
    async logitsOf({ rows, cols, data }) {
      const chunks = chunksOf(rows, chunking)
      const parts: FloatMatrix[] = []
      for (const { from, to } of chunks)
        parts.push(inOrder(await run({ rows: to - from, cols, data: data.subarray(from * cols, to * cols) })))
      const joined = joinChunks(chunks, parts, stride)
      return areProbabilities ? { ...joined, data: joined.data.map(Math.log) } : joined
    },
  }
}
