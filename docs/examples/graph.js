// Trains a recurrent network, built from primitives, to repeat the symbol that it saw one step ago.
import { graph } from 'latticework'

const { Constant, Input, Parameter, Placeholder, Value, plus, tanh, times } = graph
const [symbols, cells] = [3, 8]

const weights = (name, shape) =>
  new Parameter(
    shape,
    Array.from({ length: graph.totalSize(shape) }, (_, at) => 0.4 * Math.sin(at ** 2 + name.length)),
    { name },
  )

const x = new Input([symbols], { name: 'x' })
const labels = new Input([symbols], { name: 'labels' })

// A loop: build on a placeholder, then replace it by the delayed result.
const before = new Placeholder([cells])
const hidden = tanh(
  plus(times(weights('input', [cells, symbols]), x), times(weights('recurrent', [cells, cells]), before)),
)
hidden.replacePlaceholders([[before, graph.pastValue(new Constant([], 0), hidden)]])

const logits = times(weights('output', [symbols, cells]), hidden)
const loss = graph.crossEntropyWithSoftmax(logits, labels)
const errors = graph.classificationError(logits, labels)
const network = graph.combine([loss, errors])

const oneHot = (texts) =>
  Value.ofSequences(
    [symbols],
    texts.map((text) => [...text].flatMap((symbol) => [0, 0, 0].with(Number(symbol), 1))),
  )
const texts = ['0120211', '22100', '101', '1120022']
const minibatch = [
  [x, oneHot(texts)],
  [labels, oneHot(texts.map((text) => `0${text.slice(0, -1)}`))],
]

for (let step = 0; step <= 100; step++) {
  const result = network.forward(minibatch, { retainFor: [loss] })
  if (step % 25 === 0)
    console.log(
      `step ${step}: loss ${result.get(loss).data[0].toFixed(2)}, ${result.get(errors).data[0]} errors`,
    )

  const gradients = network.backward(result.state, [[loss, 1]])
  for (const parameter of network.parameters) {
    const gradient = gradients.get(parameter).data
    parameter.write(parameter.read().map((value, at) => value - 0.03 * gradient[at]))
  }
}
