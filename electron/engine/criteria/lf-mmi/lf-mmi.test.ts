import { describe, expect, test } from 'vitest'
import { openDevice } from '../../backend/device.ts'
import { layoutOfOne } from '../../backend/layout.ts'
import { randomFrom } from '../../backend/random.ts'
import { expectClose, randomNumbers } from '../../graph/testing/graphs.ts'
import { HmmModel } from '../../hmm/model.ts'
import { decodePath } from '../../schema/outcome.ts'
import { scoreLfMmi } from '../library.ts'
import { ChainGraphs, phonesOfLabels } from './graphs.ts'
import { lfMmiCriterion } from './operation.ts'
import { boundary, countPhones, PhoneModel } from './phone-model.ts'

/** Phone p has the classes 2p and 2p + 1, but for "b" after "a", which opens with class 6. */
const hmm = new HmmModel({
  topology: 'chain',
  context: 'left-biphone',
  phones: ['sil', 'a', 'b'],
  classes: [
    ...[0, 1, 2, 3, 4, 5].map((id) => ({ name: `c${id}`, phone: id >> 1, state: id & 1 })),
    { name: 'c6', phone: 2, state: 0, lefts: [1] },
  ],
  transitions: new Array(3).fill([1, 0, 0, 0, 0.5, 0.5, 0, 0.5, 0.5]),
})
const classes = 7

/** From [phone, input frames] pairs. */
function labelsOf(...timed) {
  return Int32Array.from(
    timed.flatMap(([phone, frames], at) => {
      const own = hmm.units[hmm.unitOf(timed[at - 1]?.[0] ?? 0, phone, 0)].classes
      return Array.from({ length: frames }, (_, frame) => own[Number(frame >= 3)])
    }),
  )
}

const said = [
  [0, 1, 2, 0],
  [0, 1, 2],
  [0, 2, 2, 1],
  [1, 2, 1, 0],
  [0, 1, 1, 2, 0],
]
const graphsWith = (settings) =>
  new ChainGraphs(hmm, new PhoneModel(countPhones(said, 2)), { leak: 0, tolerance: 3, ...settings })
const scoresOf = (frames, spread = 2) => ({
  rows: frames,
  cols: classes,
  data: randomNumbers(frames * classes).map((value) => value * spread),
})

/** Every path of that many frames, one by one: its classes and its log weight. */
function pathsOf(graph, frames, state = 0, taken = []) {
  if (taken.length === frames)
    return graph.finalLogWeight[state] > -Infinity ? [[taken, graph.finalLogWeight[state]]] : []
  return [...graph.arcFrom.keys()].flatMap((arc) => {
    const to = graph.arcTo[arc]
    const [first, end] = graph.windows?.subarray(2 * to, 2 * to + 2) ?? [0, frames]
    if (graph.arcFrom[arc] !== state || taken.length < first || taken.length >= end) return []
    return pathsOf(graph, frames, to, [...taken, graph.arcClass[arc]]).map(([path, weight]) => [
      path,
      weight + graph.arcLogWeight[arc],
    ])
  })
}

const scoreOfPath = ([path, weight], { data }) =>
  path.reduce((sum, label, frame) => sum + data[frame * classes + label], weight)
const logTotalOf = (graph, scores) =>
  Math.log(pathsOf(graph, scores.rows).reduce((sum, path) => sum + Math.exp(scoreOfPath(path, scores)), 0))

describe('the phone model', () => {
  test('gives each history the shares that training had', () => {
    const model = new PhoneModel(countPhones(said, 0))
    const after = model.steps[model.stateAfter([1, 2])]
    expect([0, 1, boundary].map((phone) => Math.exp(after.get(phone).logProb))).toEqual([0.5, 0.25, 0.25])
    expect(after.has(2)).toBe(false)
    expect(model.counts[0].history).toEqual([boundary, boundary])
  })

  test('splits off the long history that tells most', () => {
    const utterances = [...new Array(9).fill([3, 1, 2, 4]), ...new Array(9).fill([5, 1, 2, 6])]
    const model = new PhoneModel(countPhones(utterances, 1))
    expect(model.counts.filter(({ history }) => history.length === 3)).toHaveLength(1)
    expect(model.steps[model.stateAfter([3, 1, 2])].get(4).logProb).toBe(0)
    expect(model.steps[model.stateAfter([5, 1, 2])].get(6).logProb).toBe(0)
  })

  test('leads from state to state through every utterance that it counted', () => {
    const random = randomFrom(5)
    const utterances = Array.from({ length: 40 }, () =>
      Array.from({ length: 1 + random(12) }, () => random(4)),
    )
    const model = new PhoneModel(countPhones(utterances, 20))
    for (const phones of utterances) {
      const last = phones.reduce((state, phone) => model.steps[state].get(phone).to, 0)
      expect(model.steps[last].get(boundary).to).toBe(-1)
    }
  })
})

describe('the graphs', () => {
  test('tell two equal phones in a row apart', () => {
    expect(phonesOfLabels(labelsOf([0, 4], [2, 3], [2, 3], [2, 5], [1, 3]), hmm)).toEqual(
      [
        [0, 0],
        [2, 4],
        [2, 7],
        [2, 10],
        [1, 15],
      ].map(([phone, start]) => ({ phone, start })),
    )
  })

  test('a numerator is those paths of the denominator that keep to the tolerance', () => {
    const labels = labelsOf([0, 6], [1, 6], [2, 6])
    const pathsWith = (tolerance) => pathsOf(graphsWith({ tolerance }).numeratorOf(labels), 6)
    expect(pathsWith(0).map(([path]) => path)).toEqual([[0, 1, 2, 3, 6, 5]])
    // Each of two boundaries has three places, less the one pair that leaves "a" no frame.
    expect(pathsWith(3)).toHaveLength(8)
    const all = new Map(pathsOf(graphsWith().denominator, 6).map(([path, weight]) => [path.join(), weight]))
    for (const [path, weight] of pathsWith(3)) expect(all.get(path.join())).toBeCloseTo(weight, 12)
  })

  test('a phone sequence that training never had is still scored', () => {
    const graphs = graphsWith({ leak: 0.1 })
    const numerator = graphs.numeratorOf(labelsOf([2, 6], [0, 3], [0, 3]))
    const { outcome } = scoreLfMmi(scoresOf(4), { numerator, denominator: graphs.denominator })
    expect(outcome.objective).toBeLessThan(0)
    expect(outcome.objective).toBeGreaterThan(-50)
  })
})

describe('the criterion', () => {
  const pairWith = (settings) => {
    const graphs = graphsWith(settings)
    return {
      numerator: graphs.numeratorOf(labelsOf([0, 5], [1, 7], [2, 5])),
      denominator: graphs.denominator,
    }
  }

  test('agrees with a sum over every path, and finds the numerator’s best', () => {
    const [pair, scores] = [pairWith(), scoresOf(6)]
    const { outcome, logTotal } = scoreLfMmi(scores, pair)
    expect(logTotal).toBeCloseTo(logTotalOf(pair.denominator, scores), 12)
    expect(outcome.objective).toBeCloseTo(logTotalOf(pair.numerator, scores) - logTotal, 12)
    const [[best]] = pathsOf(pair.numerator, 6).sort(
      (a, b) => scoreOfPath(b, scores) - scoreOfPath(a, scores),
    )
    expect([...decodePath(outcome.path)]).toEqual(best)
  })

  test.each([0, 0.1])('has the gradient that finite differences give, with a leak of %d', (leak) => {
    const [pair, scores] = [pairWith({ leak }), scoresOf(6)]
    const lossAt = (at, step) =>
      -scoreLfMmi({ ...scores, data: scores.data.with(at, scores.data[at] + step) }, pair).outcome.objective
    const slopes = [...scores.data.keys()].map((at) => (lossAt(at, 1e-5) - lossAt(at, -1e-5)) / 2e-5)
    expectClose(scoreLfMmi(scores, pair).gradient.data, slopes, 1e-8)
  })

  test('skips an utterance that is too short for its numerator, with no gradient', () => {
    const { outcome, gradient, gamma } = scoreLfMmi(scoresOf(2), pairWith())
    expect(outcome.reason).toBe('has no path of 2 frames through its numerator')
    expect([...gradient.data, ...gamma.data].every((value) => value === 0)).toBe(true)
  })

  test('adds the scores to the gradient, and trains a second output towards the numerator', () => {
    const device = openDevice({ device: 'cpu', threads: 1 })
    const [graphs, scores, second] = [pairWith({ leak: 0.1 }), scoresOf(6), scoresOf(6)]
    const scratch = (rows, cols) => device.zeros(rows, cols, 'float64')
    const operands = [scores, second].map(({ data }) => ({
      logits: device.tensorOf(data, 6, classes),
      layout: layoutOfOne(6),
      gradient: scratch(6, classes),
    }))
    lfMmiCriterion({ l2: 0.25, crossEntropy: 0.5 }).compute(
      { ...operands[0], operands, kernels: device.kernels, training: true, scratch },
      { utterances: [{ graphs }] },
    )
    const plain = scoreLfMmi(scores, graphs)
    expectClose(
      operands[0].gradient.read(),
      plain.gradient.data.map((slope, at) => slope + 0.25 * scores.data[at]),
    )
    const powers = second.data.map(Math.exp)
    const rowSum = (at) =>
      powers
        .subarray(at - (at % classes))
        .slice(0, classes)
        .reduce((a, b) => a + b)
    const wanted = powers.map((power, at) => 0.5 * (power / rowSum(at) - plain.numerator.data[at]))
    expectClose(operands[1].gradient.read(), wanted, 1e-6)
    device.close()
  })
})
