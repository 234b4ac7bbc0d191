// Convolutions, attention, batch normalisation and the scaled sum, on minibatches with gaps and shared channels.
import { expect, test } from 'vitest'
import * as graph from '../library.ts'
import { checkGradients, expectClose, input, parameter, run, sequences } from '../testing/graphs.ts'

const float64 = (shape, values) => new graph.Parameter(shape, Float64Array.from(values))
const momentsOf = (values) => new graph.Constant([values.length / 2, 2], Float64Array.from(values))

test('a convolution sees zeros beyond its own sequence', () => {
  const x = input([1])
  const args = [[x, sequences([1], [[1, 2, 3], [4], [5, 6]])]]
  const expected = [[210, 321, 32], [40], [650, 65]]
  const weights = float64([1, 3], [1, 10, 100])
  expect(run(graph.convolution(x, weights, [-1, 0, 1]), args)).toEqual(expected)
  expect(run(graph.depthwiseConvolution(x, weights, [-1, 0, 1]), args)).toEqual(expected)
})

test('attention is a softmax over the sequence, scaled by the root of a head’s size', () => {
  const x = input([12])
  const frame = (key, value) => [1, 1, 1, 1, key, key, key, key, value, 0, 0, 0]
  const [[first], [alone]] = run(graph.selfAttention(x, 1), [
    [x, sequences([12], [[...frame(0, 10), ...frame(Math.log(3) / 2, 20)], frame(9, 7)])],
  ])
  expect([first, alone].map((value) => +value.toFixed(12))).toEqual([17.5, 7])
})

test('batch normalisation counts no gaps, and remembers what training saw', () => {
  const x = input([1])
  const normalised = graph.batchNorm(x, momentsOf([0, 1]), { epsilon: 1e-30, momentum: 1 })
  const args = [[x, sequences([1], [[1, 1, 5], [5]])]]
  expectClose(run(normalised, args), [1, 1, 5, 5])
  expectClose(run(normalised, args, { training: true }), [-1, -1, 1, 1])
  expectClose(run(normalised, [[x, sequences([1], [[7]])]]), [2])
})

test.each([
  ['convolution', () => graph.convolution(input([3]), parameter([2, 9]), [-2, 0, 1])],
  ['depthwise convolution', () => graph.depthwiseConvolution(input([3]), parameter([3, 3]), [-2, 0, 1])],
  ['attention', () => graph.selfAttention(input([12]), 2)],
  ['batch normalisation', () => graph.batchNorm(input([2]), momentsOf([0.5, -1, 2, 3]))],
  ['a scaled sum', () => graph.plusScaled(input([3]), input([3]), 0.66)],
])('the gradients of %s match finite differences', (_, build) => {
  for (const training of [false, true]) checkGradients(build(), undefined, { training })
})

test('shapes that do not fit are refused, with the shapes', () => {
  expect(() => graph.convolution(input([3]), parameter([2, 8]), [0, 1])).toThrow(/\[m, 2k\], but got/)
  expect(() => graph.depthwiseConvolution(input([3]), parameter([2, 3]), [0, 1])).toThrow(/\[k, 2\], but got/)
  expect(() => graph.selfAttention(input([12]), 3)).toThrow(/3 heads/)
  expect(() => graph.batchNorm(input([3]), momentsOf([0, 1]))).toThrow(/moments \[k, 2\]/)
})
