// Builds the model in gru-model.js, and runs it on two utterances.
import { fileURLToPath } from 'node:url'
import { buildModel, graph } from 'latticework'

const path = fileURLToPath(new URL('gru-model.js', import.meta.url))
const model = await buildModel(
  { kind: 'module', path, options: { cells: 16 } },
  { inputs: [{ name: 'features', dim: 40 }], outputs: [{ name: 'tokens', classes: 30 }], trustModule: path },
)

const utterances = [50, 20].map((frames) => Float32Array.from({ length: frames * 40 }, Math.random))
const posteriors = graph.exp(graph.logSoftmax(model.outputs[0].logits))
const result = posteriors.forward([[model.inputs[0].variable, graph.Value.ofSequences([40], utterances)]])

console.log(`recurrent: ${model.recurrent}`)
for (const frames of result.get(posteriors).sequences()) {
  console.log(
    `${frames.length / 30} frames, whose posteriors sum to ${frames.reduce((a, b) => a + b).toFixed(1)}`,
  )
}
