// The Conformer of Gulati and others (2020). Its convolutions tell it where frames lie, so it has no position code.
import * as graph from '../graph/library.ts'
import type { ModelOfKind } from '../schema/job/model.ts'
import type { Layers } from './layers.ts'

const swish = (x: graph.Operand): graph.Operand => graph.elementTimes(x, graph.sigmoid(x))

export function conformer(
  config: ModelOfKind<'conformer'>,
  layers: Layers,
  features: graph.Operand,
): graph.Operand {
  const { width, heads, reach } = config
  type Module = (name: string, x: graph.Operand) => graph.Operand
  const feedForward: Module = (name, x) => swish(layers.dense(`${name}.in`, x, config.expansion * width))
  const attention: Module = (name, x) => graph.selfAttention(layers.dense(`${name}.in`, x, 3 * width), heads)
  const convolution: Module = (name, x) => {
    const gate = graph.sigmoid(layers.dense(`${name}.gate`, x, width))
    const gated = graph.elementTimes(layers.dense(`${name}.in`, x, width), gate)
    const offsets = Array.from({ length: 2 * reach + 1 }, (_, tap) => tap - reach)
    return swish(
      layers.batchNorm(`${name}.norm`, layers.depthwiseConvolution(`${name}.filter`, gated, offsets)),
    )
  }
  // Each module starts with a dense layer, which makes a learnt scale after the normalisation needless.
  const added = (name: string, x: graph.Operand, module: Module, share = 1): graph.Operand => {
    const change = layers.dense(`${name}.out`, module(name, graph.layerNorm(x)), width)
    return graph.plusScaled(x, layers.dropout(name, change, config.dropout), share)
  }

  const stacked = layers.framesAround('input', features, config.subsampling, config.context)
  let x: graph.Operand = layers.dense('input.out', swish(layers.dense('input.in', stacked, 2 * width)), width)
  for (let layer = 1; layer <= config.layers; layer++) {
    x = added(`layer${layer}.first`, x, feedForward, 0.5)
    x = added(`layer${layer}.convolution`, x, convolution)
    x = added(`layer${layer}.attention`, x, attention)
    x = graph.layerNorm(added(`layer${layer}.second`, x, feedForward, 0.5))
  }
  return x
}
