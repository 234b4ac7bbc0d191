// The factored time-delay network of Povey and others (2018).
import * as graph from '../graph/library.ts'
import type { ModelOfKind } from '../schema/job/model.ts'
import type { Layers } from './layers.ts'

/** Each layer looks back through a semi-orthogonal bottleneck, and forwards on the way out of it. */
export function tdnnf(config: ModelOfKind<'tdnnf'>, layers: Layers, features: graph.Operand): graph.Operand {
  const { width, bottleneck, dilations, bypass } = config
  const normalised = (name: string, x: graph.Operand): graph.Operand =>
    config.normalization === 'batch' ? layers.batchNorm(`${name}.norm`, x) : graph.layerNorm(x)
  const widened = (name: string, x: graph.Operand): graph.Operand =>
    layers.dropout(
      name,
      normalised(name, layers.dense(name, x, width, { activation: 'relu' })),
      config.dropout,
    )

  let x = widened('input', layers.framesAround('input', features, config.subsampling, config.context))
  for (let layer = 1; layer <= config.layers; layer++) {
    const name = `layer${layer}`
    const dilation = dilations[Math.min(layer, dilations.length) - 1]
    const [back, ahead] =
      dilation === 0
        ? [[0], [0]]
        : [
            [-dilation, 0],
            [0, dilation],
          ]
    const narrow = layers.convolution(`${name}.bottleneck`, x, bottleneck, back, { semiOrthogonal: true })
    x = graph.plusScaled(widened(name, layers.framesAt(`${name}.context`, narrow, ahead)), x, bypass)
  }
  return normalised('last', layers.convolution('last', x, 2 * bottleneck, [0], { semiOrthogonal: true }))
}
