import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import * as graph from '../graph/library.ts'
import {
  checkGradients,
  expectClose,
  randomNumbers,
  randomValue,
  run,
  sequences,
} from '../graph/testing/graphs.ts'
import { ModelConfig, outputSubsampling } from '../schema/job/model.ts'
import { buildModel } from './model.ts'
import { functionOf, smallModels } from './testing/models.ts'

const newFolder = scratchFolders()
const streams = {
  inputs: [{ name: 'features', dim: 3 }],
  outputs: [{ name: 'states', classes: 4 }],
  precision: 'float64',
}
const valuesByName = (model) =>
  Object.fromEntries(functionOf(model).parameters.map((each) => [each.name, each.read()]))

describe.each(Object.entries(smallModels))('a %s', (_, config) => {
  it('passes a gradient check', async () => {
    const fn = functionOf(await buildModel(config, streams))
    // Biases of exactly 0 put ReLUs on their kink.
    for (const each of fn.parameters) each.write(randomNumbers(graph.totalSize(each.shape)))
    checkGradients(fn, undefined, { training: true, seed: 3 })
  })

  it('gives an utterance the same output alone as among others', async () => {
    const model = await buildModel(config, streams)
    const [fn, x, batch] = [functionOf(model), model.inputs[0].variable, randomValue([3], [9, 4, 7, 1, 3])]
    const together = run(fn, [[x, batch]])
    batch.sequences().forEach((frames, index) => {
      expect(together[index]).toHaveLength(4 * Math.ceil(frames.length / 3 / model.subsampling))
      expectClose(run(fn, [[x, sequences([3], [frames])]]), together[index])
    })
  })
})

it.each([
  [{ kind: 'dnn' }, [1, false, false, false]],
  [{ kind: 'tdnn', subsampling: 3 }, [3, false, true, true]],
  [{ kind: 'tdnn', offsets: [[-2, 0]] }, [1, false, true, false]],
  [{ kind: 'tdnn', subsampling: 3, fullRate: true }, [1, false, true, true]],
  [{ kind: 'lstm' }, [1, true, true, false]],
  [{ kind: 'lstm', subsampling: 2 }, [2, true, true, true]],
  [{ kind: 'blstm' }, [1, true, true, true]],
])('says how %j depends on time', async (config, expected) => {
  const { subsampling, recurrent, needsNeighbours, needsWholeUtterances } = await buildModel(
    { ...config, width: 2 },
    streams,
  )
  expect([subsampling, recurrent, needsNeighbours, needsWholeUtterances]).toEqual(expected)
  expect(outputSubsampling(ModelConfig.parse(config))).toBe(subsampling)
})

it("gives a TDNN's layers their offsets and dilations", async () => {
  const config = {
    kind: 'tdnn',
    layers: 3,
    width: 16,
    offsets: [
      [-1, 0],
      [0, 1],
    ],
    dilations: [1, 3, 10],
    residual: false,
  }
  const model = await buildModel(config, streams)
  const outputOf = (frames) =>
    run(functionOf(model), [[model.inputs[0].variable, sequences([3], [frames])]])[0].slice(20, 24)
  const frames = randomNumbers(3 * 20)
  const moves = (frame) => String(outputOf(frames.with(3 * frame, 5))) !== String(outputOf(frames))
  expect([...Array(20).keys()].filter(moves).map((frame) => frame - 5)).toEqual([-1, 0, 2, 3, 9, 10, 12, 13])
})

it('normalises and joins several inputs, and has a head for each output', async () => {
  const outputs = [
    { name: 'states', classes: 4 },
    { name: 'phones', classes: 2 },
  ]
  const logitsOf = async (normalization, speaker) => {
    const inputs = [
      { name: 'features', dim: 2 },
      { name: 'speaker', dim: 1, ...normalization },
    ]
    const model = await buildModel(smallModels['sigmoid dnn'], { ...streams, inputs, outputs })
    const fn = functionOf(model)
    const result = fn.forward([
      [model.inputs[0].variable, sequences([2], [[1, 2]])],
      [model.inputs[1].variable, sequences([1], [[speaker]])],
    ])
    return fn.outputs.map((logits) => [...result.get(logits).data])
  }
  const plain = await logitsOf({}, 1)
  expect(plain.map(({ length }) => length)).toEqual([4, 2])
  expect(await logitsOf({ mean: [3], inverseDeviation: [0.5] }, 5)).toEqual(plain)
  expect(await logitsOf({}, 5)).not.toEqual(plain)
})

it("draws each parameter from the seed and the parameter's name", async () => {
  const config = { kind: 'dnn', layers: 3, width: 64 }
  const first = valuesByName(await buildModel(config, { ...streams, seed: 5 }))
  const deeper = valuesByName(await buildModel({ ...config, layers: 4 }, { ...streams, seed: 5 }))
  expect(deeper).toMatchObject(first)
  expect(first['layer2.weights']).not.toEqual(first['layer3.weights'])
  expect(valuesByName(await buildModel(config, { ...streams, seed: 6 }))['layer2.weights']).not.toEqual(
    first['layer2.weights'],
  )
  const variance = first['layer2.weights'].reduce((sum, weight) => sum + weight ** 2, 0) / 64 ** 2
  expect(variance / (2 / 64)).toBeCloseTo(1, 1)
})

it('trains a deep sigmoid DNN from scratch with plain SGD', async () => {
  const model = await buildModel({ kind: 'dnn', layers: 5, width: 64, activation: 'sigmoid' }, streams)
  const labels = new graph.Input([4], { dataType: 'float64' })
  const loss = graph.crossEntropyWithSoftmax(model.outputs[0].logits, labels)
  const losses = Array.from({ length: 300 }, () => {
    const frames = randomNumbers(3 * 32).map((value) => value * Math.sqrt(3))
    const quadrants = Array.from(
      { length: 32 },
      (_, row) => Number(frames[3 * row] > 0) + 2 * Number(frames[3 * row + 1] > 0),
    )
    const oneHot = quadrants.flatMap((quadrant) => [0, 0, 0, 0].with(quadrant, 1))
    const result = loss.forward(
      [
        [model.inputs[0].variable, sequences([3], [frames])],
        [labels, sequences([4], [oneHot])],
      ],
      { retainFor: [loss] },
    )
    const gradients = loss.backward(result.state, [[loss, 1]])
    for (const each of loss.parameters) {
      const { data } = gradients.get(each)
      each.write(each.read().map((value, at) => value - 0.008 * data[at]))
    }
    return result.get(loss).data[0] / 32
  })
  expect(losses.slice(-20).reduce((a, b) => a + b) / 20).toBeLessThan(0.25 * Math.log(4))
})

it('describes every key, and names a bad one', async () => {
  const keys = z.toJSONSchema(ModelConfig).oneOf.flatMap(({ properties }) => Object.entries(properties))
  expect(keys.length).toBeGreaterThan(20)
  expect(keys.filter(([, { description }]) => !description)).toEqual([])
  await expect(buildModel({ kind: 'lstm', width: 0 }, streams)).rejects.toThrow('model.width')
})

describe("a user's module", () => {
  function moduleOf(body, before = '') {
    const file = path.join(newFolder(), 'model.mjs')
    fs.writeFileSync(
      file,
      `${before}\nexport default ({ graph, layers, features, outputs, options }) => {\n${body}\n}`,
    )
    return file
  }
  const build = (file, options = {}) =>
    buildModel({ kind: 'module', path: file, options }, { ...streams, trustModule: file })

  it('is not even loaded unless its own path is trusted', async () => {
    const leavesMark = "import fs from 'node:fs'; fs.writeFileSync(new URL('ran', import.meta.url), '')"
    const file = moduleOf("return { states: layers.dense('output', features, 4) }", leavesMark)
    const hasRun = () => fs.existsSync(path.join(path.dirname(file), 'ran'))
    for (const trustModule of [undefined, '', path.dirname(file), `${file}x`]) {
      await expect(buildModel({ kind: 'module', path: file }, { ...streams, trustModule })).rejects.toThrow(
        '--trust-module',
      )
    }
    expect(hasRun()).toBe(false)
    await build(file)
    expect(hasRun()).toBe(true)
  })

  it('gets its options, and has its timing read off the graph', async () => {
    const file = moduleOf(
      "return { states: layers.lstm('output', graph.subsample(graph.subsample(features, 2), options.factor), 4) }",
    )
    expect(await build(file, { factor: 3 })).toMatchObject({ subsampling: 6, recurrent: true })
  })

  it.each([
    ['return {}', 'The output "states" is missing'],
    ['', 'The output "states" is missing'],
    ['return { states: features }', 'must have the shape [4]'],
    ["return { states: new graph.Input([4], { dataType: 'float64' }) }", 'which nothing will feed'],
    ['return { states: graph.slice(features, 0, 4) }', /model\.mjs:3: .*Slice: 0 to 4 does not fit/],
    ["layers.dense('a', layers.dense('a', features, 4), 4)", 'Two parameters are named "a.weights"'],
  ])('is refused for "%s"', async (body, message) => {
    await expect(build(moduleOf(body))).rejects.toThrow(message)
  })
})
