import { Arena } from '../backend/arena.ts'
import type { AdamStep } from '../backend/kernels.ts'
import { hostArrayTypes, type Tensor } from '../backend/tensor.ts'
import type { StoredTensor } from '../formats/safetensors.ts'
import type { ParameterEntry, Weights } from '../graph/execution/weights.ts'
import type { Tensors } from '../runs/checkpoints.ts'
import { valueInEpoch } from '../schema/job/fields.ts'
import type { OptimizerConfig } from '../schema/job/optimizer.ts'
import { constrainToSemiOrthogonal, orthogonalised } from './orthogonal.ts'

export interface Update {
  readonly rate: number
  /** From 1, in the stage. */
  readonly epoch: number
  readonly number: number
  /** The frames that the gradient is summed over. */
  readonly frames: number
  /** The minibatch size that the stage asks for, to which CNTK's per-minibatch settings refer. */
  readonly configuredFrames: number
}

type SgdConfig = Extract<OptimizerConfig, { kind: 'sgd' }>

function momentumOf(
  { momentum, momentumAs }: SgdConfig,
  { epoch, frames, configuredFrames }: Update,
): number {
  const value = valueInEpoch(momentum, epoch)
  switch (momentumAs) {
    case 'per-step':
      return value
    case 'per-minibatch':
      return value ** (frames / configuredFrames)
    case 'per-frame':
      return value ** frames
    case 'time-constant':
      return Math.exp(-frames / value)
  }
}

/** With no momentum in any epoch and no penalty, a step is one pass over the weights and needs no velocity. */
function isPlain({ momentum, l1, l2 }: SgdConfig): boolean {
  return l1 === 0 && l2 === 0 && momentum.every((value) => value === 0)
}

/** The constraint pulls so hard that it need not follow every step. */
const stepsPerConstraint = 4
/** Muon's update is scaled to this root mean square, which is about Adam's, so that the two share a rate. */
const muonUpdateSize = 0.2

/** Filters, biases and output layers are no maps between hidden spaces, and do better under Adam. */
function isHiddenMatrix({ shape, isOfOutputLayer }: ParameterEntry): boolean {
  return shape.length === 2 && Math.min(...shape) >= 32 && !isOfOutputLayer
}

/** A parameter's part of a tensor that is laid out like the flat weights, as a matrix if it is one. */
function partOf(flat: Tensor, { offset, tensor, shape }: ParameterEntry): Tensor {
  const part = flat.columnRange(offset, tensor.size)
  return shape.length === 2 ? part.reshape(shape[1], shape[0]) : part
}

/** SGD, Adam or Muon on a network's flat weights. docs/reference/training.md has the formulas. */
export class Optimizer {
  private readonly slots: ReadonlyMap<string, Tensor>
  private readonly arena: Arena

  constructor(
    private readonly config: OptimizerConfig,
    private readonly weights: Weights,
  ) {
    this.arena = new Arena(weights.device)
    const names = config.kind !== 'sgd' ? ['mean', 'square'] : isPlain(config) ? [] : ['velocity']
    this.slots = new Map(
      names.map((name) => [
        `training/${name}`,
        weights.device.zeros(1, weights.values.cols, weights.precision),
      ]),
    )
  }

  /** Applies `weights.gradients`, unless they are not finite. Returns whether it did. */
  step(update: Update): boolean {
    const { config } = this
    const { device, values, gradients, parameters } = this.weights
    const { rate, frames } = update
    const norm = Math.sqrt(device.kernels.sumOfSquares(gradients))
    if (!Number.isFinite(norm)) return false
    const clipped = config.clip === undefined ? 1 : this.clip(config.clip * frames, norm)
    if (config.kind === 'sgd') this.sgdStep(config, update, clipped)
    else {
      const step = { ...config, rate, gradientScale: clipped / frames, step: update.number }
      const [mean, square] = this.slots.values()
      if (config.kind === 'muon') this.muonStep(step, config.momentum)
      else device.kernels.adamStep(values, gradients, mean, square, step)
    }
    if (update.number % stepsPerConstraint !== 0) return true
    for (const parameter of parameters.filter(({ variable }) => variable.semiOrthogonal)) {
      this.arena.reset()
      constrainToSemiOrthogonal(this.arena, partOf(values, parameter))
    }
    return true
  }

  tensors(): [string, StoredTensor][] {
    const type = hostArrayTypes[this.weights.precision]
    return [...this.slots].map(([name, slot]) => [
      name,
      { shape: [slot.size], data: slot.read(new type(slot.size)) },
    ])
  }

  restore(tensors: Tensors): void {
    for (const [name, { data }] of tensors) this.slots.get(name)?.write(data)
  }

  dispose(): void {
    for (const slot of this.slots.values()) slot.dispose()
    this.arena.dispose()
  }

  private sgdStep(config: SgdConfig, update: Update, clipped: number): void {
    const { device, values, gradients } = this.weights
    const { rate, frames } = update
    const [velocity] = this.slots.values()
    const momentum = momentumOf(config, update)
    const frameRate = config.ratePer === 'minibatch' ? rate / update.configuredFrames : rate
    if (isPlain(config)) {
      device.kernels.scale(gradients, -frameRate * clipped, values, true)
      return
    }
    device.kernels.sgdStep(values, gradients, velocity, {
      gradientScale: clipped,
      rate: config.unitGain ? (1 - momentum) * frameRate : frameRate,
      momentum,
      nesterov: config.nesterov,
      l1: frameRate * config.l1 * frames,
      l2: config.l2 * frames,
    })
  }

  private muonStep(step: AdamStep, momentum: number): void {
    const { device, values, gradients, parameters } = this.weights
    const { kernels } = device
    for (const parameter of parameters) {
      const flats = [values, gradients, ...this.slots.values()]
      const [value, gradient, mean, square] = flats.map((flat) => partOf(flat, parameter))
      if (!isHiddenMatrix(parameter)) {
        kernels.adamStep(value, gradient, mean, square, step)
        continue
      }
      this.arena.reset()
      kernels.scale(mean, momentum, mean, false)
      kernels.scale(gradient, step.gradientScale, mean, true)
      // Nesterov's look-ahead, in the gradient's place.
      kernels.scale(gradient, step.gradientScale, gradient, false)
      kernels.scale(mean, momentum, gradient, true)
      const size = muonUpdateSize * Math.sqrt(Math.max(value.rows, value.cols))
      kernels.scale(value, 1 - step.rate * step.weightDecay, value, false)
      kernels.scale(orthogonalised(this.arena, gradient), -step.rate * size, value, true)
    }
  }

  /** Returns the factor that is still to be applied to the whole gradient. */
  private clip(limit: number, norm: number): number {
    const { device, gradients, parameters } = this.weights
    if (norm <= limit) return 1
    if (this.config.clipBy === 'norm') return limit / norm
    if (this.config.clipBy === 'element') {
      device.kernels.clamp(gradients, limit)
      return 1
    }
    for (const { variable } of parameters) {
      const gradient = this.weights.gradientOf(variable)
      const own = Math.sqrt(device.kernels.sumOfSquares(gradient))
      if (own > limit) device.kernels.scale(gradient, limit / own, gradient, false)
    }
    return 1
  }
}
