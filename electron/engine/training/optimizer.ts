import { hostArrayTypes, type Tensor } from '../backend/tensor.ts'
import type { StoredTensor } from '../formats/safetensors.ts'
import type { Weights } from '../graph/execution/weights.ts'
import type { Tensors } from '../runs/checkpoints.ts'
import { valueInEpoch } from '../schema/job/fields.ts'
import type { OptimizerConfig } from '../schema/job/optimizer.ts'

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

/** SGD or Adam on a network's flat weights. docs/reference/training.md has the formulas. */
export class Optimizer {
  private readonly slots: ReadonlyMap<string, Tensor>

  constructor(
    private readonly config: OptimizerConfig,
    private readonly weights: Weights,
  ) {
    const names = config.kind === 'adam' ? ['mean', 'square'] : isPlain(config) ? [] : ['velocity']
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
    const { device, values, gradients } = this.weights
    const { rate, frames } = update
    const norm = Math.sqrt(device.kernels.sumOfSquares(gradients))
    if (!Number.isFinite(norm)) return false
    const clipped = config.clip === undefined ? 1 : this.clip(config.clip * frames, norm)
    const [first, second] = this.slots.values()
    if (config.kind === 'adam') {
      device.kernels.adamStep(values, gradients, first, second, {
        ...config,
        rate,
        gradientScale: clipped / frames,
        step: update.number,
      })
      return true
    }
    const momentum = momentumOf(config, update)
    const frameRate = config.ratePer === 'minibatch' ? rate / update.configuredFrames : rate
    if (isPlain(config)) {
      device.kernels.scale(gradients, -frameRate * clipped, values, true)
      return true
    }
    device.kernels.sgdStep(values, gradients, first, {
      gradientScale: clipped,
      rate: config.unitGain ? (1 - momentum) * frameRate : frameRate,
      momentum,
      nesterov: config.nesterov,
      l1: frameRate * config.l1 * frames,
      l2: config.l2 * frames,
    })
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
