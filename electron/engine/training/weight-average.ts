import type { Network } from '../acoustic/network.ts'
import { hostArrayTypes, type Tensor } from '../backend/tensor.ts'

/** Update n weighs at least this over n + this - 1, so that the first, poor weights are soon forgotten. */
const earlyWeight = 9

/**
 * An exponential moving average of a network's parameters and named constants, such as the statistics of batch
 * normalisation. It starts as the network's weights are now.
 */
export class WeightAverage {
  private readonly pairs: readonly { readonly weights: Tensor; readonly average: Tensor }[]

  constructor(private readonly network: Network) {
    const { device, values, constants, precision } = network.weights
    this.pairs = [values, ...constants.map(({ tensor }) => tensor)].map((weights) => {
      const average = device.zeros(weights.rows, weights.cols, precision)
      device.kernels.scale(weights, 1, average, false)
      return { weights, average }
    })
  }

  /** Takes in the weights after update `number`, from 1. `share` is that update's frames over those to average over. */
  add(number: number, share: number): void {
    const { kernels } = this.network.weights.device
    const weight = Math.max(1 - Math.exp(-share), earlyWeight / (number + earlyWeight - 1))
    for (const { weights, average } of this.pairs) {
      kernels.scale(average, 1 - weight, average, false)
      kernels.scale(weights, weight, average, true)
    }
  }

  /** Exchanges the average and the network's weights, bit for bit. */
  swap(): void {
    const type = hostArrayTypes[this.network.weights.precision]
    for (const { weights, average } of this.pairs) {
      const before = weights.read(new type(weights.size))
      weights.write(average.read(new type(average.size)))
      average.write(before)
    }
  }

  dispose(): void {
    for (const { average } of this.pairs) average.dispose()
  }
}
