import { frameCount, rowCount } from '../../backend/layout.ts'
import type { Tensor } from '../../backend/tensor.ts'
import { invalidArgument, runtimeError } from '../errors.ts'
import { apply, type GraphFunction, type Named } from '../function.ts'
import { forEachFrame } from '../layouts.ts'
import type { Operand } from '../operand.ts'
import type { ForwardPass, Operation } from '../operation.ts'
import { describeShape } from '../shape.ts'

export interface BatchNormOptions extends Named {
  /** Added to the variance. Default: 1e-3. */
  readonly epsilon?: number
  /** The share that each training pass has in the running moments. Default: 0.02. */
  readonly momentum?: number
}

/** Gaps must not count in the moments, so a minibatch that has any is closed up first. */
interface Packing {
  readonly pack: (x: Tensor) => Tensor
  readonly unpack: (packed: Tensor, out: Tensor) => void
}

function packingOf(pass: ForwardPass): Packing | null {
  const { layout, kernels } = pass
  const [frames, rows] = [frameCount(layout), rowCount(layout)]
  if (frames === rows) return null
  const index = (
    key: string,
    length: number,
    note: (index: Int32Array, row: number, frame: number) => void,
  ): Tensor =>
    pass.indices(key, length, (entries) => {
      let frame = 0
      forEachFrame(layout, (row) => note(entries, row, frame++))
    })
  const rowOfFrame = index('row of frame', frames, (entries, row, frame) => (entries[frame] = row))
  const frameOfRow = index('frame of row', rows, (entries, row, frame) => (entries[row] = frame))
  return {
    pack(x) {
      const packed = pass.scratch(frames, x.cols)
      kernels.gatherRows(x, rowOfFrame, 0, packed)
      return packed
    },
    unpack: (packed, out) => kernels.gatherRows(packed, frameOfRow, 0, out),
  }
}

interface Saved {
  readonly packing: Packing | null
  readonly normalised: Tensor
  readonly inverseDeviation: Tensor
}

/**
 * Gives each element mean 0 and variance 1: over the minibatch's frames in training, and otherwise by `running`.
 * That is a constant of [k, 2], means and then variances, whose copy on the device training keeps up to date.
 */
export function batchNorm(x: Operand, running: Operand, options: BatchNormOptions = {}): GraphFunction {
  const { epsilon = 1e-3, momentum = 0.02 } = options
  if (!(epsilon > 0)) throw invalidArgument(`BatchNorm: epsilon must be positive, but is ${epsilon}.`)
  if (!(momentum >= 0 && momentum <= 1))
    throw invalidArgument(`BatchNorm: the momentum must be from 0 to 1, but is ${momentum}.`)
  const operation: Operation<Saved> = {
    name: 'BatchNorm',
    attributes: { epsilon, momentum },
    time: { kind: 'minibatch' },
    shape(shapes) {
      const [input, moments] = shapes
      if (input.length === 1 && moments.join() === [input[0], 2].join()) return input
      throw runtimeError(
        `BatchNorm takes x [k] and moments [k, 2], but got ${shapes.map(describeShape).join(' and ')}.`,
      )
    },
    checkOperands([, moments]) {
      if (moments.kind !== 'constant')
        throw invalidArgument(`BatchNorm: the ${moments.toString()} must be a constant.`)
    },
    forward(pass) {
      const { inputs, output, training } = pass
      const packing = training ? packingOf(pass) : null
      const input = packing?.pack(inputs[0]) ?? inputs[0]
      const [out, inverseDeviation] = [packing ? input : output, pass.scratch(1, output.cols)]
      const moments = inputs[1].reshape(2, output.cols)
      pass.kernels.batchNorm({
        x: input,
        training,
        momentum,
        epsilon,
        running: moments,
        out,
        inverseDeviation,
      })
      packing?.unpack(out, output)
      return { packing, normalised: out, inverseDeviation }
    },
    backward(pass, { packing, normalised, inverseDeviation }) {
      const { kernels, outputGradient } = pass
      const gradient = packing?.pack(outputGradient) ?? outputGradient
      if (pass.training) kernels.batchNormBackward(normalised, inverseDeviation, gradient, gradient, false)
      else kernels.multiply(gradient, inverseDeviation, gradient, false)
      packing?.unpack(gradient, outputGradient)
      pass.handOver(0, outputGradient)
    },
  }
  return apply(operation, [x, running], options)
}
