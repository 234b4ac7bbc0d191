import { expect } from 'vitest'
import { randomFrom } from '../../backend/random.ts'
import * as graph from '../library.ts'

let draws = 0

/** In (-1, 1), and different at each call. */
export function randomNumbers(count, random = randomFrom(++draws)) {
  return Float64Array.from({ length: count }, () => (random(2 ** 32) + 0.5) / 2 ** 31 - 1)
}

export const input = (shape, options = {}) =>
  new graph.Input(shape, { dataType: 'float64', needsGradient: true, ...options })
export const parameter = (shape, name = '') =>
  new graph.Parameter(shape, randomNumbers(graph.totalSize(shape)), { name })
export const scalar = (value) => new graph.Constant([], value, { dataType: 'float64' })
export const sequences = (shape, lists) => graph.Value.ofSequences(shape, lists, 'float64')

/** Packs into three channels, one of them shared and two with gaps. */
export const lengths = [5, 2, 4, 1, 3]

export function randomValue(shape, frames = lengths) {
  return sequences(
    shape,
    frames.map((count) => randomNumbers(count * graph.totalSize(shape))),
  )
}

export function randomArguments(fn) {
  return new Map(
    fn.arguments.map((x) => [
      x,
      x.dynamicAxes.length > 0
        ? randomValue(x.shape)
        : new graph.Value(x.shape, randomNumbers(graph.totalSize(x.shape))),
    ]),
  )
}

/** A function's only output, as plain lists. */
export function run(fn, args, options = {}) {
  const value = fn.forward(args, options).get(fn)
  return fn.output.dynamicAxes.length > 0
    ? value.sequences().map((steps) => [...steps])
    : [...value.toDense()]
}

export function expectClose(actual, expected, tolerance = 1e-12, what = 'values') {
  const flat = (values) => Array.from(values).flatMap((item) => (typeof item === 'number' ? item : [...item]))
  const [got, wanted] = [flat(actual), flat(expected)]
  expect(got.length, what).toBe(wanted.length)
  const worst = got.reduce(
    (most, value, at) => Math.max(most, Math.abs(value - wanted[at]) / (1 + Math.abs(wanted[at]))),
    0,
  )
  expect(worst, what).toBeLessThanOrEqual(tolerance)
}

/** Compares every gradient of a random weighting of the output with central differences, hidden steps included. */
export function checkGradients(fn, args = randomArguments(fn), options = {}) {
  const first = fn.forward(args, { ...options, retainFor: [fn] })
  const { shape, mask, data } = first.get(fn)
  const weighting = randomNumbers(data.length)
  const gradients = fn.backward(first.state, [[fn, new graph.Value(shape, weighting, mask)]])
  const objective = () =>
    fn
      .forward(args, options)
      .get(fn)
      .data.reduce((sum, y, at) => sum + y * weighting[at], 0)

  const step = 1e-6
  const leaves = [...fn.parameters, ...fn.arguments.filter((x) => x.needsGradient)]
  expect(leaves.length).toBeGreaterThan(0)
  for (const leaf of leaves) {
    const elements = leaf.kind === 'parameter' ? leaf.read() : args.get(leaf).data
    const objectiveAt = (at, value) => {
      elements[at] = value
      if (leaf.kind === 'parameter') leaf.write(elements)
      return objective()
    }
    const differences = [...elements].map((value, at) => {
      const slope = (objectiveAt(at, value + step) - objectiveAt(at, value - step)) / (2 * step)
      objectiveAt(at, value)
      return slope
    })
    expect(
      differences.some((slope) => Math.abs(slope) > 1e-5),
      `${leaf} has an effect`,
    ).toBe(true)
    expectClose(gradients.get(leaf).data, differences, 1e-7, `gradient of ${leaf}`)
  }
  fn.release()
}

/** The same cell as `graph.lstm`, as a loop of primitives. */
export function primitiveLstm(x, { weights, recurrentWeights, bias }, { reverse = false } = {}) {
  const cells = recurrentWeights.shape[1]
  const delay = reverse ? graph.futureValue : graph.pastValue
  const [hiddenBefore, cellBefore] = [new graph.Placeholder([cells]), new graph.Placeholder([cells])]
  const gates = graph.plus(
    graph.plus(graph.times(weights, x), bias),
    graph.times(recurrentWeights, hiddenBefore),
  )
  const gate = (index, f) => f(graph.slice(gates, index * cells, (index + 1) * cells))
  const cell = graph.plus(
    graph.elementTimes(gate(1, graph.sigmoid), cellBefore),
    graph.elementTimes(gate(0, graph.sigmoid), gate(2, graph.tanh)),
  )
  const hidden = graph.elementTimes(gate(3, graph.sigmoid), graph.tanh(cell))
  return hidden.replacePlaceholders([
    [hiddenBefore, delay(scalar(0), hidden)],
    [cellBefore, delay(scalar(0), cell)],
  ])
}

export const lstmWeights = (from, cells) => ({
  weights: parameter([4 * cells, from]),
  recurrentWeights: parameter([4 * cells, cells]),
  bias: parameter([4 * cells]),
})

/** h = body(delay(h)). */
export function loop(size, body, delay = graph.pastValue, step = 1) {
  const before = new graph.Placeholder([size])
  const h = body(before)
  return h.replacePlaceholders([[before, delay(scalar(0.3), h, step)]])
}
