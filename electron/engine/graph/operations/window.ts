import type { Tensor } from '../../backend/tensor.ts'
import { type Layout, rowCount } from '../../backend/layout.ts'
import { checkCount, checkedOffsets, invalidArgument } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import { checkFutureIsKnown } from '../layouts.ts'
import type { ForwardPass, Operation } from '../operation.ts'
import { describeShape, inferred } from '../shape.ts'

/** Joins the frames t + offset, in the order given. Beyond a sequence's ends its first or last frame repeats. */
export function contextWindow(x: Operand, offsets: readonly number[], options?: Named): GraphFunction {
  return apply(window('ContextWindow', offsets, 1), [x], options)
}

/**
 * Keeps frames 0, factor, 2 * factor and so on: ceil(frames / factor) of each sequence, on a new dynamic axis.
 * With `offsets`, each is a context window; [0, ..., factor - 1] stacks frames, so that none is lost.
 */
export function subsample(
  x: Operand,
  factor: number,
  options: Named & { readonly offsets?: readonly number[] } = {},
): GraphFunction {
  checkCount('Subsample: the factor', factor)
  return apply(window('Subsample', options.offsets ?? [0], factor), [x], options)
}

interface Sources {
  /** For each output row and offset, a row of the history followed by x. */
  readonly index: Tensor
  readonly historyRows: number
}

function window(name: string, given: readonly number[], stride: number): Operation<Sources> {
  const offsets = checkedOffsets(name, given)
  const depth = Math.max(0, -Math.min(...offsets))
  return {
    name,
    attributes: { offsets, stride },
    time: { kind: 'window', offsets, stride },
    shape([x]) {
      if (x.length !== 1)
        throw invalidArgument(
          `${name}: the operand must have one static axis, but has the shape ${describeShape(x)}.`,
        )
      return [x[0] === inferred ? inferred : x[0] * offsets.length]
    },
    forward(pass) {
      const [x] = pass.inputs
      const from = pass.layouts[0] ?? pass.layout
      if (offsets.some((offset) => offset > 0)) checkFutureIsKnown(name, from)
      const history = depth > 0 ? pass.history('frames', x, depth) : null
      const historyRows = history?.rows ?? 0
      const length = rowCount(pass.layout) * offsets.length
      const index = pass.indices(`window ${offsets.join()} / ${stride}`, length, (sources) =>
        findSources(sources, from, pass.layout, { offsets, stride, historyRows }),
      )
      pass.kernels.gatherRows(
        history ? joinRows(pass, history, x) : x,
        index,
        0,
        pass.output.reshape(length, x.cols),
      )
      return { index, historyRows }
    },
    backward(pass, { index, historyRows }) {
      const { rows, cols } = pass.inputs[0]
      const gradient = pass.scratch(historyRows + rows, cols)
      pass.kernels.fill(gradient, 0)
      pass.kernels.scatterAddRows(pass.outputGradient.reshape(index.rows, cols), index, gradient)
      pass.handOver(0, gradient.rowRange(historyRows, rows))
    },
  }
}

function findSources(
  sources: Int32Array,
  from: Layout,
  to: Layout,
  { offsets, stride, historyRows }: { offsets: readonly number[]; stride: number; historyRows: number },
): void {
  const { channels } = to
  to.sequences.forEach(({ channel, begin, end }, sequence) => {
    const source = from.sequences[sequence]
    for (let step = Math.max(begin, 0); step < Math.min(end, to.steps); step++) {
      const centre = source.begin + (step - begin) * stride
      let entry = (step * channels + channel) * offsets.length
      for (const offset of offsets) {
        const sourceStep = Math.min(Math.max(centre + offset, source.begin), source.end - 1)
        sources[entry++] = historyRows + sourceStep * channels + channel
      }
    }
  })
}

function joinRows(pass: ForwardPass, first: Tensor, second: Tensor): Tensor {
  const joined = pass.scratch(first.rows + second.rows, first.cols)
  pass.kernels.scale(first, 1, joined.rowRange(0, first.rows), false)
  pass.kernels.scale(second, 1, joined.rowRange(first.rows, second.rows), false)
  return joined
}
