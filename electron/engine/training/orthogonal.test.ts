import { afterAll, expect, test } from 'vitest'
import { Arena } from '../backend/arena.ts'
import { openDevice } from '../backend/device.ts'
import { Weights } from '../graph/execution/weights.ts'
import * as graph from '../graph/library.ts'
import { variableOf } from '../graph/operand.ts'
import { expectClose, randomNumbers } from '../graph/testing/graphs.ts'
import { OptimizerConfig } from '../schema/job/optimizer.ts'
import { Optimizer } from './optimizer.ts'
import { orthogonalised } from './orthogonal.ts'

const device = openDevice({ device: 'cpu', threads: 1 })
afterAll(() => device.close())

const update = (number, rate) => ({ rate, epoch: 1, number, frames: 1, configuredFrames: 1 })
const diagonal = (rows, cols, valueAt) =>
  Float64Array.from({ length: rows * cols }, (_, at) =>
    at % cols === Math.floor(at / cols) ? valueAt(at % cols) : 0,
  )

test.each([
  [3, 5],
  [5, 3],
])('orthogonalising %d x %d keeps the directions and evens their sizes', (rows, cols) => {
  const x = device.tensorOf(
    diagonal(rows, cols, (index) => [20, -1, 0.3][index]),
    rows,
    cols,
  )
  const result = orthogonalised(new Arena(device), x).read()
  expectClose(
    result,
    diagonal(rows, cols, (index) => [1, -1, 1][index]),
    0.17,
  )
  expect(result.filter((value) => value !== 0)).toHaveLength(3)
})

test.each([
  [4, 12],
  [12, 4],
])('training makes a marked %d x %d matrix semi-orthogonal, and no other', (...shape) => {
  const [marked, free] = [true, false].map(
    (semiOrthogonal) => new graph.Parameter(shape, randomNumbers(48), { semiOrthogonal }),
  )
  const weights = new Weights(device, [marked, free])
  const optimizer = new Optimizer(OptimizerConfig.parse({ kind: 'adam' }), weights)
  for (let number = 1; number <= 80; number++) optimizer.step(update(number, 0))
  const values = weights.tensorOf(marked).read()
  const element = (short, long) => values[shape[0] === 4 ? long * 4 + short : short * 12 + long]
  const gram = Array.from({ length: 16 }, (_, at) =>
    [...new Array(12).keys()].reduce((sum, long) => sum + element(at >> 2, long) * element(at & 3, long), 0),
  )
  expectClose(
    gram,
    diagonal(4, 4, () => gram[0]),
    1e-6,
  )
  expect(gram[0]).toBeGreaterThan(1)
  expect(weights.tensorOf(free).read()).toEqual(free.read())
})

test('Muon steps a hidden matrix evenly in all directions, and an output layer as Adam does', () => {
  const [hidden, output] = ['first', 'second'].map(
    (name) => new graph.Parameter([64, 64], new Float64Array(64 * 64), { name }),
  )
  const bias = new graph.Parameter([64], new Float64Array(64))
  const input = new graph.Input([64], { dataType: 'float64' })
  const logits = graph.plus(graph.times(output, graph.relu(graph.times(hidden, input))), bias)
  const weights = new Weights(device, [variableOf(logits)])
  for (const each of [hidden, output])
    weights.gradientOf(each).write(diagonal(64, 64, (index) => 1 + index / 4))
  new Optimizer(OptimizerConfig.parse({ kind: 'muon' }), weights).step(update(1, 0.5))
  // The rate, times 0.2, times the root of the longer side.
  expectClose(
    weights.tensorOf(hidden).read(),
    diagonal(64, 64, () => -0.8),
    0.15,
  )
  expectClose(
    weights.tensorOf(output).read(),
    diagonal(64, 64, () => -0.5),
    1e-7,
  )
})
