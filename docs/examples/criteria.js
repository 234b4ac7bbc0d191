// CTC as a function on one utterance's logits, then as a node that trains a graph.
import { ctcLoss, decodePath, graph, scoreCtc } from 'latticework'

const [frames, classes] = [6, 3]
const target = { labels: Int32Array.of(0, 0, 1) }

const even = { rows: frames, cols: classes, data: new Float32Array(frames * classes) }
console.log(`loss of even scores: ${-scoreCtc(even, target).outcome.objective.toFixed(4)}`)

// Each frame is fed its own number, one-hot, so the weights are the logits themselves.
const x = new graph.Input([frames])
const weights = new graph.Parameter([classes, frames], 0)
const { loss, channel } = ctcLoss(graph.times(weights, x))
const identity = Array.from({ length: frames ** 2 }, (_, at) => Number(at % (frames + 1) === 0))
const minibatch = [[x, graph.Value.ofSequences([frames], [identity])]]

let outcome
for (let step = 0; step < 200; step++) {
  const result = loss.forward(minibatch, {
    retainFor: [loss],
    side: [channel.with({ utterances: [{ target }] })],
  })
  const gradient = loss.backward(result.state, [[loss, 1]]).get(weights).data
  weights.write(weights.read().map((value, at) => value - gradient[at]))
  outcome = result.report(channel).outcomes[0]
}
console.log(
  `loss after training: ${-outcome.objective.toFixed(4)}, best path ${decodePath(outcome.path).join(' ')}`,
)
