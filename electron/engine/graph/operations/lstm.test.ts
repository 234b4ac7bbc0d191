import { describe, expect, it } from 'vitest'
import * as graph from '../library.ts'
import fixture from '../testing/fixtures/pytorch-lstm.json' with { type: 'json' }
import { expectClose, primitiveLstm } from '../testing/graphs.ts'

const { inputs, cells } = fixture
const shapes = { weights: [4 * cells, inputs], recurrentWeights: [4 * cells, cells], bias: [4 * cells] }

describe.each(fixture.cases)('an LSTM with reverse = $reverse', (expected) => {
  it.each([
    ['of primitives', primitiveLstm, 'float64', 1e-13],
    ['fused', graph.lstm, 'float64', 1e-13],
    ['fused, in single precision', graph.lstm, 'float32', 2e-6],
  ])("%s has PyTorch's outputs and gradients", (_, build, dataType, tolerance) => {
    const x = new graph.Input([inputs], { dataType, needsGradient: true })
    const weights = Object.fromEntries(
      Object.entries(shapes).map(([name, shape]) => [
        name,
        new graph.Parameter(shape, expected.parameters[name], { dataType }),
      ]),
    )
    const h = build(x, weights, { reverse: expected.reverse })
    const result = h.forward([[x, graph.Value.ofSequences([inputs], fixture.features, dataType)]], {
      retainFor: [h],
    })
    expectClose(result.get(h).sequences(), expected.outputs, tolerance)

    const gradients = h.backward(result.state, [
      [h, graph.Value.ofSequences([cells], expected.outputGradients, dataType)],
    ])
    expectClose(gradients.get(x).sequences(), expected.featureGradients, tolerance)
    for (const name in weights) {
      expectClose(gradients.get(weights[name]).data, expected.parameterGradients[name], tolerance, name)
    }
    expect(h.parameters).toHaveLength(3)
  })
})
