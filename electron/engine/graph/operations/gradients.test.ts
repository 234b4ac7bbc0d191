import fc from 'fast-check'
import { describe, it } from 'vitest'
import * as g from '../library.ts'
import {
  checkGradients,
  input,
  loop,
  lstmWeights,
  parameter,
  primitiveLstm,
  scalar,
} from '../testing/graphs.ts'

const twice = (x, f) => f(x, x)
const distribution = (x) => g.exp(g.logSoftmax(x))

const operations = {
  sigmoid: () => g.sigmoid(input([3])),
  tanh: () => g.tanh(input([3, 2])),
  exp: () => g.exp(input([3])),
  relu: () => g.relu(input([3])),
  'times a vector': () => g.times(parameter([2, 3]), input([3])),
  'times a matrix': () => g.times(parameter([2, 3]), input([3, 4])),
  'times with no dynamic axis': () => g.times(parameter([2, 3]), parameter([3, 4])),
  'times with a dynamic left operand': () => g.times(input([2, 3]), input([3, 2])),
  'times with only the left operand dynamic': () => g.times(input([2, 3]), parameter([3, 2])),
  'times of a matrix with itself': () => twice(input([2, 2]), g.times),
  pastValue: () => g.pastValue(scalar(0.5), input([3])),
  'pastValue by 3': () => g.pastValue(scalar(0.5), input([3]), 3),
  futureValue: () => g.futureValue(scalar(0.5), input([3])),
  'futureValue by 2': () => g.futureValue(scalar(0.5), input([3]), 2),
  crossEntropyWithSoftmax: () => g.crossEntropyWithSoftmax(input([4]), distribution(input([4]))),
  'cross entropy with fixed labels': () =>
    g.crossEntropyWithSoftmax(input([4]), distribution(parameter([4]))),
  'cross entropy with fixed logits': () =>
    g.crossEntropyWithSoftmax(parameter([4]), distribution(input([4]))),
  reduceSum: () => g.reduceSum(g.plus(input([3, 2]), parameter([3]))),
  'reduceSum of a parameter': () => g.reduceSum(parameter([3, 2])),
  'reduceSum over last axes': () => g.reduceSum(input([2, 3, 2]), { lastAxes: 2 }),
  'a sum used at every step': () => twice(input([2]), (a, b) => g.elementTimes(a, g.reduceSum(b))),
  combine: () => g.combine([g.tanh(input([2]))]),
  slice: () => twice(input([2, 4]), (a, b) => g.plus(g.slice(a, 1, 3), g.slice(b, 2, 4))),
  splice: () => twice(input([2]), (a, b) => g.splice([a, parameter([3]), input([1]), b])),
  contextWindow: () => g.contextWindow(input([2]), [-2, 0, 1, 3]),
  subsample: () => g.subsample(input([2]), 2),
  'subsample with offsets': () => g.subsample(g.subsample(input([2]), 2, { offsets: [-1, 0, 1] }), 2),
  unstack: () => g.unstack(g.tanh(g.subsample(input([2]), 3, { offsets: [-1, 0, 2] })), 3),
  normalize: () => g.normalize(input([3]), parameter([3]), parameter([3])),
  layerNorm: () => g.layerNorm(input([4])),
  logSoftmax: () => g.logSoftmax(input([4])),
  'dropout outside training': () => g.dropout(input([4]), 0.5),
  'an input with no dynamic axis': () => g.plus(input([2]), input([2], { dynamicAxes: [] })),
  'a parameter as the whole graph': () => g.plus(parameter([2]), scalar(1)),
}

describe('gradients agree with central differences', () => {
  it.each(Object.keys(operations))('%s', (name) => checkGradients(operations[name]()))

  describe.each(['plus', 'minus', 'elementTimes'])('%s', (name) => {
    it.each([
      ['equal shapes', () => [input([3]), input([3])]],
      ['a parameter', () => [input([3]), parameter([3])]],
      ['a shorter parameter first', () => [parameter([3]), input([3, 2])]],
      ['a longer parameter', () => [input([3]), parameter([3, 2])]],
      ['a scalar', () => [input([3, 2]), parameter([])]],
      ['a scalar at each step', () => [input([]), input([3])]],
    ])('with %s', (_, operands) => checkGradients(g[name](...operands())))

    it('with an operand that is used again', () => {
      const x = input([3])
      const y = g.tanh(x)
      checkGradients(g.plus(g[name](y, y), g.elementTimes(g[name](x, y), y)))
    })
  })

  it.each(['identity', 'sigmoid', 'tanh', 'relu'])('dense with %s and shared weights', (activation) => {
    const [weights, bias] = [parameter([3, 3]), parameter([3])]
    const layer = (x) => g.dense(x, weights, bias, { activation })
    checkGradients(layer(layer(input([3]))))
  })

  it('dropout in training, alone and in a loop', () => {
    const options = { training: true, seed: 7 }
    checkGradients(g.dropout(input([4]), 0.4), undefined, options)
    checkGradients(
      loop(4, (h) => g.dropout(g.plus(h, input([4])), 0.4)),
      undefined,
      options,
    )
  })

  describe.each([
    ['forwards', g.pastValue, false],
    ['backwards', g.futureValue, true],
  ])('running %s', (_, delay, reverse) => {
    it.each([1, 2])('a loop with step %i', (step) => {
      checkGradients(loop(3, (h) => g.tanh(g.plus(g.times(parameter([3, 3]), h), input([3]))), delay, step))
    })

    it('a loop built on the delay of a placeholder', () => {
      const p = new g.Placeholder([2])
      const h = g.sigmoid(g.plus(delay(scalar(1), p), g.elementTimes(delay(scalar(0), p, 2), input([2]))))
      checkGradients(h.replacePlaceholders([[p, h]]))
    })

    it('a loop of dense, splice, layerNorm and exp', () => {
      const body = (h) =>
        g.exp(
          g.layerNorm(
            g.dense(g.splice([h, input([2])]), parameter([3, 5]), parameter([3]), { activation: 'tanh' }),
          ),
        )
      checkGradients(loop(3, body, delay))
    })

    it('a loop after subsampling', () => {
      const x = g.subsample(input([2]), 2)
      const p = new g.Placeholder([2], { dynamicAxes: x.output.dynamicAxes })
      const h = g.tanh(g.plus(p, x))
      checkGradients(h.replacePlaceholders([[p, delay(scalar(0), h)]]))
    })

    it('the fused LSTM', () => checkGradients(g.lstm(input([3]), lstmWeights(3, 2), { reverse })))
    it('an LSTM of primitives', () =>
      checkGradients(primitiveLstm(input([3]), lstmWeights(3, 2), { reverse })))
  })

  it('two loops in opposite directions, one feeding the other', () => {
    const x = input([2])
    const past = loop(2, (h) => g.tanh(g.plus(h, x)))
    const future = loop(2, (h) => g.tanh(g.plus(h, past)), g.futureValue)
    checkGradients(g.reduceSum(g.elementTimes(past, future)))
  })

  it('random graphs, in which values are used many times and gradients change hands', () => {
    const steps = [
      g.plus,
      g.minus,
      g.elementTimes,
      (a) => g.tanh(a),
      (a) => g.dropout(a, 0.2),
      (a) => g.futureValue(scalar(0.5), a),
      (a, b) => g.slice(g.splice([a, b]), 1, 3),
      (a) => g.slice(g.contextWindow(a, [-1, 1]), 1, 3),
      (a, b) => g.plus(a, g.tanh(g.reduceSum(b))),
      (a) => g.dense(a, parameter([2, 2]), parameter([2]), { activation: 'sigmoid' }),
      (a, b) => loop(2, (h) => g.plus(g.tanh(g.minus(b, h)), a)),
    ]
    const choice = fc.noBias(fc.nat({ max: 1000 }))
    const property = fc.property(
      fc.array(fc.tuple(choice, choice, choice), { minLength: 4, maxLength: 9 }),
      (choices) => {
        const values = [input([2]), g.plus(input([2]), parameter([2]))]
        const pick = (list, number) => list[number % list.length]
        for (const [step, a, b] of choices) values.push(pick(steps, step)(pick(values, a), pick(values, b)))
        const sum = values.reduce((total, value) =>
          g.plus(total, g.elementTimes(value, scalar(0.1 + values.indexOf(value) ** 0.5))),
        )
        checkGradients(sum, undefined, { training: true })
      },
    )
    fc.assert(property, { seed: 1, numRuns: 25 })
  })
})
