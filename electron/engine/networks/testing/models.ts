import * as graph from '../../graph/library.ts'

/** Small versions of every built-in kind, with each option in use. */
export const smallModels = {
  'sigmoid dnn': { kind: 'dnn', layers: 2, width: 4, activation: 'sigmoid' },
  'tanh dnn with dropout': { kind: 'dnn', layers: 1, width: 4, activation: 'tanh', dropout: 0.2 },
  tdnn: { kind: 'tdnn', layers: 3, width: 6, dilations: [1, 1, 2], dropout: 0.1 },
  tdnnf: { kind: 'tdnnf', layers: 3, width: 6, bottleneck: 2, dilations: [1, 0, 2], dropout: 0.1 },
  conformer: {
    kind: 'conformer',
    layers: 1,
    width: 4,
    heads: 2,
    expansion: 2,
    reach: 1,
    subsampling: 2,
    context: 1,
  },
  'subsampled tdnn': { kind: 'tdnn', layers: 2, width: 6, subsampling: 3, residual: false, layerNorm: false },
  'full-rate tdnn': { kind: 'tdnn', layers: 2, width: 4, subsampling: 3, fullRate: true },
  'full-rate lstm': { kind: 'lstm', layers: 1, width: 2, subsampling: 2, fullRate: true },
  lstm: { kind: 'lstm', layers: 2, width: 3 },
  'subsampled blstm': { kind: 'blstm', layers: 2, width: 2, subsampling: 2, dropout: 0.1 },
}

export function functionOf(model) {
  return graph.combine(model.outputs.map(({ logits }) => logits))
}
