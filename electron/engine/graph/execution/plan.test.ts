import fc from 'fast-check'
import { afterAll, afterEach, describe, expect, it, vi } from 'vitest'
import { openDevice } from '../../backend/device.ts'
import { layoutOfOne, rowCount } from '../../backend/layout.ts'
import { forEachFrame, subsampledLayout } from '../layouts.ts'
import * as g from '../library.ts'
import { Plan } from './plan.ts'
import {
  expectClose,
  input,
  loop,
  lstmWeights,
  parameter,
  primitiveLstm,
  randomNumbers,
  scalar,
} from '../testing/graphs.ts'
import { packedLayout } from '../values/rows.ts'
import { Weights } from './weights.ts'

const device = openDevice({ device: 'cpu', threads: 1 })
afterAll(() => device.close())
afterEach(() => vi.restoreAllMocks())

const features = (size) => input([size], { needsGradient: false })
const planOf = (y, options = { outputs: [y.output] }) => new Plan(new Weights(device, y.outputs), options)

function step(plan, x, layout, rows = randomNumbers(rowCount(layout) * x.shape[0])) {
  plan.feed(x, rows, layout)
  plan.forward()
}

function network() {
  const x = features(3)
  const hidden = g.dense(x, parameter([5, 3], 'w'), parameter([5], 'b'), { activation: 'tanh' })
  const heads = [g.times(parameter([2, 5], 'head'), hidden), g.times(parameter([2, 5], 'head'), hidden)]
  return {
    x,
    heads,
    weights: new Weights(
      device,
      heads.map(({ output }) => output),
    ),
  }
}

/** Records calls to the device's kernels, whose own methods cannot be spied on. */
function recordKernels() {
  const [calls, real] = [[], device.kernels]
  const record =
    (_, name) =>
    (...args) => (calls.push({ name, args }), real[name](...args))
  vi.spyOn(device, 'kernels', 'get').mockReturnValue(new Proxy({}, { get: record }))
  return calls
}

describe('weights', () => {
  it('lie in one tensor, aligned, under unique names', () => {
    const { weights } = network()
    expect(weights.parameters.map(({ name, offset, shape }) => [name, offset, shape])).toEqual([
      ['head', 0, [2, 5]],
      ['w', 16, [5, 3]],
      ['b', 32, [5]],
      ['head#2', 40, [2, 5]],
    ])
    expect(weights.values.read().slice(32, 40)).toEqual(
      Float64Array.of(...weights.parameters[2].variable.read(), 0, 0, 0),
    )
  })

  it('list named constants, which can be written', () => {
    const x = features(1)
    const y = g.plus(g.plus(x, scalar(1)), new g.Constant([1], 0, { name: 'shift', dataType: 'float64' }))
    const plan = planOf(y)
    expect(plan.weights.constants.map(({ name }) => name)).toEqual(['shift'])
    plan.weights.constants[0].tensor.write(Float64Array.of(10))
    step(plan, x, layoutOfOne(1), Float32Array.of(100))
    expect([...plan.tensorOf(y.output).read()]).toEqual([111])
  })

  it("are shared by plans, none of which leaves another's gradients behind", () => {
    const { x, heads, weights } = network()
    for (const [index, head] of heads.entries()) {
      const plan = new Plan(weights, { loss: g.reduceSum(head).output })
      step(plan, x, layoutOfOne(4))
      plan.backward()
      const reached = weights.parameters.map(({ variable }) =>
        weights.gradientOf(variable).read().some(Boolean),
      )
      expect(reached).toEqual([index === 0, true, true, index === 1])
      expect(() => plan.backward()).toThrow('a forward pass of its own')
    }
  })
})

describe('a plan', () => {
  it('allocates nothing once warm', () => {
    const x = features(40)
    const loss = g.reduceSum(g.lstm(g.subsample(x, 2), lstmWeights(40, 32)))
    const plan = planOf(loss, { loss: loss.output })
    const train = (lengths) => (step(plan, x, packedLayout(lengths)), plan.backward())
    for (let warming = 0; warming < 2; warming++) train([900, 500, 300])
    const allocate = vi.spyOn(device, 'allocate')
    for (const lengths of [[900, 500, 300], [20], [950, 940]]) train(lengths)
    expect(allocate).not.toHaveBeenCalled()
  })

  it("takes no gradient memory to run forwards, and skips the features' gradient", () => {
    const { x, heads, weights } = network()
    const gradients = vi.spyOn(weights, 'gradients', 'get')
    step(new Plan(weights, { outputs: [heads[0].output] }), x, layoutOfOne(4))
    expect(gradients).not.toHaveBeenCalled()

    const plan = new Plan(weights, { loss: g.reduceSum(g.plus(...heads)).output })
    step(plan, x, layoutOfOne(4))
    expect(weights.gradients.rows).toBe(1)
    const calls = recordKernels()
    plan.backward()
    const count = (kernel) => calls.filter(({ name }) => name === kernel).length
    expect([count('matmul'), count('fill')]).toEqual([5, 1])
  })

  it('takes a strided tensor, and uses each feed once', () => {
    const x = features(2)
    const y = g.contextWindow(x, [1])
    const plan = planOf(y)
    step(plan, x, layoutOfOne(2), device.tensorOf(Float64Array.of(1, 2, 3, 4, 5, 6), 2, 3).columnRange(1, 2))
    expect([...plan.tensorOf(y.output).read()]).toEqual([5, 6, 5, 6])
    expect(() => plan.forward()).toThrow('was given no value')
    expect(() => step(plan, x, layoutOfOne(2), new Float64Array(3))).toThrow('needs 2 x 2 elements')
  })

  it.each([
    { channels: 0, steps: 0, sequences: [] },
    { channels: 0, steps: 5, sequences: [] },
    { channels: 2, steps: 3, sequences: [] },
  ])('gives a loss and gradients of 0 for %j', (layout) => {
    const x = features(2)
    const loss = g.reduceSum(
      primitiveLstm(g.lstm(g.contextWindow(x, [-1, 0]), lstmWeights(4, 2)), lstmWeights(2, 2)),
    )
    const plan = planOf(loss, { loss: loss.output })
    for (const each of [layoutOfOne(3), layout]) {
      step(plan, x, each)
      plan.backward()
    }
    expect(
      [...plan.tensorOf(loss.output).read(), ...plan.weights.gradients.read()].some((value) => value !== 0),
    ).toBe(false)
  })
})

it('subsamples a layout, keeping ids and order', () => {
  const lengthLists = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 })
  const property = fc.property(lengthLists, fc.integer({ min: 2, max: 5 }), (lengths, factor) => {
    const packed = packedLayout(lengths)
    const before = { ...packed, sequences: packed.sequences.toReversed() }
    const after = subsampledLayout(before, factor)
    expect(after.sequences.map(({ id, begin, end }) => [id, end - begin])).toEqual(
      before.sequences.map(({ id }) => [id, Math.ceil(lengths[id] / factor)]),
    )
    const rows = []
    forEachFrame(after, (row) => rows.push(row))
    expect(new Set(rows).size).toBe(lengths.reduce((sum, length) => sum + Math.ceil(length / factor), 0))
  })
  fc.assert(property, { seed: 1 })
})

describe('truncated minibatches', () => {
  /** Steps `first` up to `first + steps` of a layout. */
  function cut({ channels, sequences }, first, steps) {
    const inside = sequences.filter(({ begin, end }) => begin < first + steps && end > first)
    return {
      channels,
      steps,
      sequences: inside.map((span) => ({ ...span, begin: span.begin - first, end: span.end - first })),
    }
  }

  const models = {
    'the fused LSTM': (x) => g.lstm(g.lstm(x, lstmWeights(2, 3)), lstmWeights(3, 2)),
    'an LSTM of primitives': (x) => primitiveLstm(x, lstmWeights(2, 3)),
    'a loop with step 3': (x) => loop(2, (h) => g.tanh(g.plus(h, x)), g.pastValue, 3),
    'a delay outside a loop': (x) => g.pastValue(scalar(7), x, 2),
    'a window into the past': (x) => g.contextWindow(x, [-4, -1, 0]),
  }

  it.each(Object.keys(models))('agree with whole utterances for %s, also across a restore', (name) => {
    const x = features(2)
    const y = models[name](x)
    const size = y.output.shape[0]
    const weights = new Weights(device, y.outputs)
    const [whole, ...takingTurns] = [0, 1, 2].map(() => new Plan(weights, { outputs: y.outputs }))
    const lengthLists = fc.array(fc.integer({ min: 1, max: 14 }), { minLength: 1, maxLength: 6 })
    const property = fc.property(
      lengthLists,
      fc.integer({ min: 1, max: 6 }),
      fc.boolean(),
      (lengths, steps, restores) => {
        const layout = packedLayout(lengths)
        const { channels } = layout
        const rows = randomNumbers((layout.steps + steps) * channels * 2)
        step(whole, x, layout, rows.subarray(0, rowCount(layout) * 2))
        const expected = whole.tensorOf(y.output).read()
        for (let first = 0; first < layout.steps; first += steps) {
          if (restores) takingTurns.reverse()[0].carried.restore(takingTurns[1].carried.read())
          const [plan] = takingTurns
          const [part, firstRow] = [cut(layout, first, steps), first * channels]
          step(plan, x, part, rows.subarray(firstRow * 2, (firstRow + rowCount(part)) * 2))
          const actual = plan.tensorOf(y.output).read()
          const rowOf = (all, row) => all.subarray(row * size, (row + 1) * size)
          forEachFrame(part, (row) => expectClose(rowOf(actual, row), rowOf(expected, firstRow + row)))
        }
      },
    )
    fc.assert(property, { seed: 1, numRuns: 40 })
  })

  it.each(Object.keys(models))('treat the carried state as a constant in the gradients of %s', (name) => {
    const x = features(2)
    const y = models[name](g.elementTimes(x, parameter([2])))
    const loss = g.reduceSum(g.elementTimes(y, y))
    const plan = planOf(loss, { loss: loss.output })
    const layout = packedLayout([9, 5, 2])
    step(plan, x, cut(layout, 0, 4))
    const [state, rows, values] = [plan.carried.read(), randomNumbers(16), plan.weights.values.read()]
    const lossAt = (at, change) => {
      plan.weights.values.write(values.with(at, values[at] + change))
      plan.carried.restore(state)
      step(plan, x, cut(layout, 4, 4), rows)
      return plan.tensorOf(loss.output).read()[0]
    }
    const differences = values.map((_, at) => (lossAt(at, 1e-6) - lossAt(at, -1e-6)) / 2e-6)
    lossAt(0, 0)
    plan.backward()
    expectClose(plan.weights.gradients.read(), differences, 1e-7)
  })

  it.each([
    ['FutureValue looks into the future', (x) => loop(2, (h) => g.plus(h, x), g.futureValue)],
    ['A backward LSTM looks into the future', (x) => g.lstm(x, lstmWeights(2, 2), { reverse: true })],
    ['ContextWindow looks into the future', (x) => g.contextWindow(x, [1])],
    ['Subsampling needs whole sequences', (x) => g.subsample(x, 2)],
  ])('are refused: %s', (message, build) => {
    const x = features(2)
    expect(() => step(planOf(build(x)), x, cut(layoutOfOne(9), 0, 4))).toThrow(message)
  })

  it('are refused out of order', () => {
    const x = features(2)
    const plan = planOf(g.pastValue(scalar(0), x))
    step(plan, x, cut(layoutOfOne(9), 0, 4))
    step(plan, x, layoutOfOne(2))
    expect(() => step(plan, x, cut(layoutOfOne(9), 4, 4))).toThrow('restore the carried state')
  })
})

it('dropout goes by frame, wherever that is packed, when the sequences have ids', () => {
  const x = features(64)
  const dropped = g.dropout(x, 0.5)
  const inLoop = loop(64, (h) => g.dropout(g.plus(x, g.elementTimes(h, scalar(0))), 0.5))
  for (const y of [dropped, inLoop]) {
    const plan = planOf(y)
    const masksOf = (layout, firstFrameIds) => {
      plan.feed(x, new Float64Array(rowCount(layout) * 64).fill(1), layout)
      plan.forward({ training: true, firstFrameIds: () => Int32Array.from(firstFrameIds) })
      const [values, masks] = [plan.tensorOf(y.output).read(), layout.sequences.map(() => [])]
      forEachFrame(layout, (row, _, { id }) =>
        masks[id].push(values.subarray(64 * row, 64 * row + 64).join()),
      )
      return masks
    }
    const together = masksOf(packedLayout([5, 2, 3]), [100, 200, 300])
    expect(new Set(together.flat()).size).toBe(10)
    expect(masksOf(layoutOfOne(2), [200])).toEqual([together[1]])
  }
})
