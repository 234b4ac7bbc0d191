import { expect } from 'vitest'
import { graph } from '../../index.ts'

export const matrixOf = (rows, cols, valueAt) => ({
  rows,
  cols,
  data: Float64Array.from({ length: rows * cols }, valueAt),
})

export function logSumExp(values) {
  const largest = values.reduce((a, b) => Math.max(a, b), -Infinity)
  return largest === -Infinity
    ? largest
    : largest + Math.log(values.reduce((sum, value) => sum + Math.exp(value - largest), 0))
}

export const rowOf = ({ cols, data }, row) => [...data.subarray(row * cols, (row + 1) * cols)]

/** Every list of `length` numbers below `base`. */
export function allSequences(length, base) {
  return length === 0
    ? [[]]
    : allSequences(length - 1, base).flatMap((start) =>
        Array.from({ length: base }, (_, last) => [...start, last]),
      )
}

/** Each cell's share of some weighted paths, a path being a class for each frame. */
export function occupancyOf(paths, { rows, cols }, weightOf) {
  const occupancy = new Float64Array(rows * cols)
  for (const path of paths)
    path.classes.forEach((chosen, frame) => (occupancy[frame * cols + chosen] += weightOf(path)))
  return occupancy
}

export function expectAllClose(actual, expected, tolerance = 1e-9) {
  expect(actual.length).toBe(expected.length)
  const worst = Array.from(expected).reduce(
    (largest, value, index) => Math.max(largest, Math.abs(actual[index] - value)),
    0,
  )
  expect(worst).toBeLessThanOrEqual(tolerance)
}

/** Central differences of `f` by each element. */
export function finiteDifferences(values, f, step = 1e-5) {
  const at = (index, change) => f(values.map((value, other) => (other === index ? value + change : value)))
  return Array.from(values, (_, index) => (at(index, step) - at(index, -step)) / (2 * step))
}

/** Puts utterances through a criterion's graph node as one minibatch, where short ones share a channel. */
export function scoreTogether(makeNode, scores, utterances, dataType = 'float64') {
  const { cols } = scores[0]
  const logits = new graph.Input([cols], { dataType, needsGradient: true })
  const { loss, channel } = makeNode(logits)
  const value = graph.Value.ofSequences(
    [cols],
    scores.map(({ data }) => data),
    dataType,
  )
  const result = loss.forward([[logits, value]], { retainFor: [loss], side: [channel.with({ utterances })] })
  const gradient = loss.backward(result.state, [[loss, 1]], [logits]).get(logits)
  const longest = Math.max(...scores.map(({ rows }) => rows)) * cols
  const gradients = scores.map(({ data }, index) =>
    gradient.data.subarray(index * longest, index * longest + data.length),
  )
  return { loss: result.get(loss).data[0], outcomes: result.report(channel).outcomes, gradients }
}
