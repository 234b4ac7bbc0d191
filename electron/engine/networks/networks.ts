// The built-in kinds of model.
import * as graph from '../graph/library.ts'
import type { ModelConfig, ModelOfKind } from '../schema/job/model.ts'
import { conformer } from './conformer.ts'
import { initialDeviation, type Layers } from './layers.ts'
import { tdnnf } from './tdnnf.ts'

export type BuiltInConfig = Exclude<ModelConfig, ModelOfKind<'module'>>

export function hiddenLayers(config: BuiltInConfig, layers: Layers, features: graph.Operand): graph.Operand {
  switch (config.kind) {
    case 'dnn':
      return dnn(config, layers, features)
    case 'tdnn':
      return tdnn(config, layers, features)
    case 'tdnnf':
      return tdnnf(config, layers, features)
    case 'conformer':
      return conformer(config, layers, features)
    case 'lstm':
    case 'blstm':
      return recurrent(config, layers, features)
  }
}

export function outputLayer(
  config: BuiltInConfig,
  layers: Layers,
  name: string,
  hidden: graph.Operand,
  classes: number,
): graph.Operand {
  // Sigmoid units vary little, so the layer above them needs the same gain as they do.
  const isAboveSigmoid = config.kind === 'dnn' && config.activation === 'sigmoid'
  const weights = isAboveSigmoid ? { deviation: initialDeviation.sigmoid(config.width, classes) } : undefined
  const frames = config.kind !== 'dnn' && config.fullRate ? config.subsampling : 1
  const logits = layers.dense(`output.${name}`, hidden, frames * classes, { weights })
  return frames > 1 ? graph.unstack(logits, frames) : logits
}

function dnn(config: ModelOfKind<'dnn'>, layers: Layers, features: graph.Operand): graph.Operand {
  let x = features
  for (let layer = 1; layer <= config.layers; layer++) {
    const name = `layer${layer}`
    x = layers.dropout(
      name,
      layers.dense(name, x, config.width, { activation: config.activation }),
      config.dropout,
    )
  }
  return x
}

function tdnn(config: ModelOfKind<'tdnn'>, layers: Layers, features: graph.Operand): graph.Operand {
  let x = features
  for (let layer = 1; layer <= config.layers; layer++) {
    const name = `layer${layer}`
    const ofLayer = <T>(list: readonly T[]): T => list[Math.min(layer, list.length) - 1]
    const offsets = ofLayer(config.offsets).map((offset) => offset * ofLayer(config.dilations))
    const context = layers.framesAt(`${name}.context`, x, offsets, layer === 1 ? config.subsampling : 1)
    let y = layers.dropout(
      name,
      layers.dense(name, context, config.width, { activation: 'relu' }),
      config.dropout,
    )
    if (config.residual && layer > 1) y = graph.plus(y, x)
    x = config.layerNorm ? graph.layerNorm(y) : y
  }
  return x
}

function recurrent(
  config: ModelOfKind<'lstm' | 'blstm'>,
  layers: Layers,
  features: graph.Operand,
): graph.Operand {
  const { subsampling, width } = config
  let x = layers.framesAt('stacked', features, [...Array<number>(subsampling).keys()], subsampling)
  for (let layer = 1; layer <= config.layers; layer++) {
    const name = `layer${layer}`
    const forwards = layers.lstm(name, x, width)
    x =
      config.kind === 'lstm'
        ? forwards
        : graph.splice([forwards, layers.lstm(`${name}.reverse`, x, width, { reverse: true })])
    x = layers.dropout(name, x, config.dropout)
  }
  return x
}
