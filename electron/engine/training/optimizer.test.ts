import { describe, expect, it } from 'vitest'
import { openDevice } from '../backend/device.ts'
import { expectAllClose } from '../criteria/testing/checks.ts'
import { Parameter, plus } from '../graph/library.ts'
import { Weights } from '../graph/execution/weights.ts'
import { OptimizerConfig } from '../schema/job/optimizer.ts'
import { StageConfig } from '../schema/job/stage.ts'
import { learningRate, rateFactorAfter } from './learning-rate.ts'
import { Optimizer } from './optimizer.ts'

const device = openDevice({ device: 'cpu', threads: 1 })
const [start, gradient] = [
  [1, -2, 0.5, 0.001],
  [30, -40, 3, 4],
]
const [frames, configuredFrames, rate] = [10, 20, 0.01]

/** Two parameters of two weights each, after `steps` updates with the same gradient. */
function train(settings, steps, values = gradient) {
  const parameters = [0, 2].map((at) => new Parameter([2], start.slice(at, at + 2), { dataType: 'float64' }))
  const weights = new Weights(device, [plus(...parameters).output])
  const optimizer = new Optimizer(OptimizerConfig.parse(settings), weights)
  const applied = Array.from({ length: steps }, (_, step) => {
    parameters.forEach((parameter, index) =>
      weights.gradientOf(parameter).write(Float64Array.from(values.slice(2 * index, 2 * index + 2))),
    )
    return optimizer.step({ rate, epoch: 1, number: step + 1, frames, configuredFrames })
  })
  return { applied, weights: parameters.flatMap((parameter) => [...weights.tensorOf(parameter).read()]) }
}

describe('SGD', () => {
  it('with no momentum or penalty, steps down the gradient', () => {
    const expected = start.map((weight, index) => weight - 3 * rate * gradient[index])
    expectAllClose(train({ kind: 'sgd', momentum: 0 }, 3).weights, expected, 1e-12)
  })

  it.each([
    [{ momentum: 0.9 }, 0.9, rate],
    [{ momentum: 0.81, momentumAs: 'per-minibatch', ratePer: 'minibatch' }, 0.9, rate / configuredFrames],
    [{ momentum: 0.99, momentumAs: 'per-frame' }, 0.99 ** frames, rate],
    [{ momentum: 50, momentumAs: 'time-constant' }, Math.exp(-frames / 50), rate],
    [{ momentum: 0, momentumAs: 'time-constant' }, 0, rate],
  ])('follows CNTK’s unit-gain rule with %j', (settings, momentum, frameRate) => {
    const expected = start.map((weight, index) => {
      for (let step = 0, velocity = 0; step < 3; step++) {
        velocity =
          momentum * velocity + (1 - momentum) * frameRate * (gradient[index] + 0.02 * frames * weight)
        weight -= velocity
        weight = Math.sign(weight) * Math.max(0, Math.abs(weight) - frameRate * 0.03 * frames)
      }
      return weight
    })
    expectAllClose(train({ kind: 'sgd', l2: 0.02, l1: 0.03, ...settings }, 3).weights, expected, 1e-12)
  })

  it.each([
    ['element', [10, -10, 3, 4]],
    ['parameter-norm', [6, -8, 3, 4]],
    ['norm', gradient.map((value) => (10 * value) / Math.hypot(...gradient))],
  ])('clips by %s', (clipBy, clipped) => {
    expectAllClose(
      train({ kind: 'sgd', momentum: 0, clip: 1, clipBy }, 1).weights,
      start.map((weight, index) => weight - rate * clipped[index]),
      1e-12,
    )
  })
})

describe('an optimiser', () => {
  it('as Adam, moves each weight by the rate under a steady gradient', () => {
    expectAllClose(
      train({ kind: 'adam' }, 3).weights,
      start.map((weight, index) => weight - 3 * rate * Math.sign(gradient[index])),
      1e-8,
    )
  })

  it.each([NaN, Infinity])('leaves the weights alone when the gradient holds %d', (bad) => {
    expect(train({ kind: 'adam' }, 1, [1, 2, bad, 4])).toEqual({ applied: [false], weights: start })
  })
})

describe('the learning rate', () => {
  const stageWith = (optimizer) =>
    StageConfig.parse({
      name: 's',
      criterion: { kind: 'ctc' },
      epochs: 4,
      optimizer: { kind: 'adam', ...optimizer },
    })
  const progress = { epoch: 1, updates: 100, rateFactor: 1 }

  it('follows a schedule written in CNTK’s way, whose last value holds', () => {
    const stage = stageWith({ rate: '0.8:3.2*2:0.08' })
    expect([1, 2, 3, 4, 9].map((epoch) => learningRate(stage, { ...progress, epoch }, 0))).toEqual([
      0.8, 3.2, 3.2, 0.08, 0.08,
    ])
  })

  it('warms up, then falls along a cosine', () => {
    const stage = stageWith({ rate: 1, warmupSteps: 9, decay: 'cosine' })
    const rates = [
      learningRate(stage, { ...progress, updates: 0 }, 0),
      learningRate(stage, { ...progress, epoch: 3 }, 0),
      learningRate(stage, { ...progress, epoch: 4 }, 1),
    ]
    expectAllClose(rates, [0.1, 0.51, 0.02])
  })

  it('halves only after an epoch that gains under 1%', () => {
    const after = (score) =>
      rateFactorAfter(stageWith({ decay: 'halving' }), { ...progress, lastScore: -2 }, score)
    expect([-1.9, -1.99, -2.5].map(after)).toEqual([1, 0.5, 0.5])
  })
})
