import * as ort from 'onnxruntime-web'
import { expect, it } from 'vitest'
import * as graph from '../../graph/library.ts'
import { expectClose, loop, parameter, randomNumbers, run, sequences } from '../../graph/testing/graphs.ts'
import { buildModel } from '../model.ts'
import { functionOf, smallModels } from '../testing/models.ts'
import { exportOnnx } from './export.ts'

ort.env.wasm.numThreads = 1

const frameCounts = [1, 2, 11]
const matrix = (values, frames) =>
  new ort.Tensor('float32', Float32Array.from(values), [frames, values.length / frames])
const normalized = (name, dim) => ({
  name,
  dim,
  mean: randomNumbers(dim),
  inverseDeviation: randomNumbers(dim),
})

it.each(Object.entries(smallModels))('gives a %s the same scores in ONNX Runtime', async (_, config) => {
  const model = await buildModel(config, {
    inputs: [normalized('features', 8), normalized('speaker', 1)],
    outputs: [
      { name: 'states', classes: 4 },
      { name: 'phones', classes: 3 },
    ],
    precision: 'float64',
  })
  for (const each of functionOf(model).parameters) each.write(randomNumbers(graph.totalSize(each.shape)))
  const logPriors = randomNumbers(4)
  const session = await ort.InferenceSession.create(
    exportOnnx(model, { context: { features: [2, 1] }, logPriors: { states: logPriors } }),
  )
  expect(session.outputNames).toEqual([
    'states.logPosteriors',
    'states.logLikelihoods',
    'phones.logPosteriors',
  ])

  const raw = new graph.Input([2], { dataType: 'float64' })
  for (const frames of frameCounts) {
    const [features, speaker] = [randomNumbers(2 * frames), randomNumbers(frames)]
    const stacked = run(graph.contextWindow(raw, [-2, -1, 0, 1]), [[raw, sequences([2], [features])]])
    const args = [
      [model.inputs[0].variable, sequences([8], stacked)],
      [model.inputs[1].variable, sequences([1], [speaker])],
    ]
    const [[states], [phones]] = model.outputs.map(({ logits }) => run(graph.logSoftmax(logits), args))

    const actual = await session.run({ features: matrix(features, frames), speaker: matrix(speaker, frames) })
    expect(actual['states.logPosteriors'].dims).toEqual([Math.ceil(frames / model.subsampling), 4])
    expectClose(actual['states.logPosteriors'].data, states, 1e-5)
    expectClose(actual['phones.logPosteriors'].data, phones, 1e-5)
    expectClose(
      actual['states.logLikelihoods'].data,
      states.map((score, at) => score - logPriors[at % 4]),
      1e-5,
    )
  }
})

function modelOf(build) {
  const variable = new graph.Input([4], { dataType: 'float64' })
  const logits = build(variable).output
  return {
    subsampling: 1,
    inputs: [{ name: 'x', dim: 4, variable }],
    outputs: [{ name: 'y', classes: 4, logits }],
  }
}

it("exports the primitives of a user's model", async () => {
  const model = modelOf((x) => {
    const gate = graph.sigmoid(graph.times(parameter([2, 4]), graph.logSoftmax(x)))
    const rest = graph.exp(graph.elementTimes(graph.tanh(graph.slice(x, 1, 3)), parameter([])))
    return graph.splice([graph.relu(graph.plus(gate, parameter([2]))), rest])
  })
  const features = randomNumbers(12)
  const session = await ort.InferenceSession.create(exportOnnx(model))
  const actual = await session.run({ x: matrix(features, 3) })
  const expected = run(graph.logSoftmax(model.outputs[0].logits), [
    [model.inputs[0].variable, sequences([4], [features])],
  ])
  expectClose(actual['y.logPosteriors'].data, expected, 1e-5)
})

it.each([
  ['PastValue cannot', (x) => loop(4, (h) => graph.plus(h, x))],
  ['anything but a vector a frame', (x) => graph.times(graph.tanh(parameter([4, 4])), x)],
])('says what it cannot export: %s', (message, build) => {
  expect(() => exportOnnx(modelOf(build))).toThrow(message)
})
