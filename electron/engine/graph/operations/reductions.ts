import type { Tensor } from '../../backend/tensor.ts'
import { checkCount, invalidArgument, runtimeError } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import type { Operand } from '../operand.ts'
import { forEachFrame } from '../layouts.ts'
import type { Operation } from '../operation.ts'
import { describeShape, sameList, type Shape } from '../shape.ts'

const sumOfAll: Operation<void> = {
  name: 'ReduceSum',
  time: { kind: 'total' },
  shape: () => [],
  forward: (pass) => pass.kernels.sumInto(pass.withoutGaps(pass.inputs[0]), pass.output, false),
  backward(pass) {
    const row = pass.scratch(1, pass.inputs[0].cols)
    pass.kernels.scale(pass.outputGradient, 1, row, false)
    pass.handOver(0, pass.withoutGaps(row))
  },
}

function sumOfLastAxes(count: number): Operation<void> {
  checkCount('ReduceSum: lastAxes', count)
  return {
    name: 'ReduceSum',
    attributes: { lastAxes: count },
    time: { kind: 'frame' },
    shape([shape]) {
      if (count > shape.length) {
        throw runtimeError(
          `ReduceSum: ${count} axes are to be summed, but the shape ${describeShape(shape)} has ${shape.length}.`,
        )
      }
      return shape.slice(0, -count)
    },
    forward: ({ kernels, inputs, output }) => kernels.sumInto(inputs[0], output, false),
    backward(pass) {
      const x = pass.gradient(0)
      if (x) pass.kernels.scale(pass.outputGradient, 1, x.tensor, x.accumulate)
    },
  }
}

/** The sum over all elements, steps and sequences; or with `lastAxes`, over that many static axes at each step. */
export function reduceSum(x: Operand, options: Named & { readonly lastAxes?: number } = {}): GraphFunction {
  return apply(options.lastAxes === undefined ? sumOfAll : sumOfLastAxes(options.lastAxes), [x], options)
}

function comparisonShape(name: string, [prediction, labels]: readonly Shape[]): Shape {
  if (prediction.length > 1) {
    throw invalidArgument(
      `${name}: the prediction may have one axis at most, but has the shape ${describeShape(prediction)}.`,
    )
  }
  if (!sameList(prediction, labels)) {
    throw runtimeError(
      `${name}: the prediction has the shape ${describeShape(prediction)}, but the labels ${describeShape(labels)}.`,
    )
  }
  return []
}

/** What it saves is 0 in gaps. */
const crossEntropyOperation: Operation<{ logProbs: Tensor; labels: Tensor }> = {
  name: 'CrossEntropyWithSoftmax',
  time: { kind: 'total' },
  shape: (shapes) => comparisonShape('CrossEntropyWithSoftmax', shapes),
  forward(pass) {
    const { kernels, inputs, output } = pass
    const everywhere = pass.scratch(inputs[0].rows, inputs[0].cols)
    kernels.logSoftmax(inputs[0], everywhere)
    const logProbs = pass.withoutGaps(everywhere)
    const labels = pass.withoutGaps(inputs[1])
    const terms = pass.scratch(labels.rows, labels.cols)
    kernels.multiply(labels, logProbs, terms, false)
    kernels.sumInto(terms, output, false)
    kernels.scale(output, -1, output, false)
    return { logProbs, labels }
  },
  backward(pass, { logProbs, labels }) {
    const { kernels, outputGradient } = pass
    if (pass.needsGradient(0)) {
      const error = pass.scratch(labels.rows, labels.cols)
      kernels.activate('exp', logProbs, null, error)
      kernels.scale(labels, -1, error, true)
      kernels.multiply(error, outputGradient, error, false)
      pass.handOver(0, pass.withoutGaps(error))
    }
    if (pass.needsGradient(1)) {
      const surprise = pass.scratch(labels.rows, labels.cols)
      kernels.scale(logProbs, -1, surprise, false)
      kernels.multiply(surprise, outputGradient, surprise, false)
      pass.handOver(1, surprise)
    }
  },
}

/** The sum over all steps of -labels . logSoftmax(logits). The gradient takes each step's labels to sum to 1. */
export function crossEntropyWithSoftmax(logits: Operand, labels: Operand, options?: Named): GraphFunction {
  return apply(crossEntropyOperation, [logits, labels], options)
}

const classificationErrorOperation: Operation<void> = {
  name: 'ClassificationError',
  time: { kind: 'total' },
  shape: (shapes) => comparisonShape('ClassificationError', shapes),
  forward({ kernels, inputs, layout, output }) {
    const [guesses, truths] = inputs.map((x) => {
      const best = new Int32Array(x.rows)
      kernels.argmax(x, best)
      return best
    })
    let errors = 0
    forEachFrame(layout, (row) => {
      if (guesses[row % guesses.length] !== truths[row % truths.length]) errors++
    })
    kernels.fill(output, errors)
  },
}

/** The number of steps at which the two have their maximum in different places. It has no derivative. */
export function classificationError(prediction: Operand, labels: Operand, options?: Named): GraphFunction {
  return apply(classificationErrorOperation, [prediction, labels], options)
}
