// A model of your own: a time-delay layer, then a gated recurrent unit. In a job:
//   model: { kind: module, path: gru-model.js, options: { cells: 128 } }

/** @type {import('latticework').ModelModule} */
export default function gruModel({ graph, layers, features, outputs, options }) {
  const { elementTimes, minus, plus, sigmoid, tanh } = graph
  const cells = options.cells ?? 128
  const x = layers.dense('front', graph.contextWindow(features, [-2, 0, 2]), cells, { activation: 'relu' })

  // What does not depend on the placeholder stays outside the loop, and runs on all frames at once.
  const before = new graph.Placeholder([cells])
  const fromInput = layers.dense('gru.input', x, 3 * cells)
  const fromState = layers.dense('gru.state', before, 3 * cells)
  const part = (gates, index) => graph.slice(gates, index * cells, (index + 1) * cells)

  const reset = sigmoid(plus(part(fromInput, 0), part(fromState, 0)))
  const keep = sigmoid(plus(part(fromInput, 1), part(fromState, 1)))
  const candidate = tanh(plus(part(fromInput, 2), elementTimes(reset, part(fromState, 2))))
  const hidden = plus(candidate, elementTimes(keep, minus(before, candidate)))
  hidden.replacePlaceholders([[before, graph.pastValue(layers.scalar(0), hidden)]])

  return Object.fromEntries(
    outputs.map(({ name, classes }) => [name, layers.dense(`output.${name}`, hidden, classes)]),
  )
}
