import { describe, expect, it } from 'vitest'
import * as g from '../library.ts'
import { expectClose, input, loop, run, scalar, sequences } from '../testing/graphs.ts'

const constant = (shape, values) => new g.Constant(shape, Float64Array.from(values))
/** Applies `build` to one input of this shape. */
function valuesOf(shape, lists, build, options = {}) {
  const x = input(shape)
  return run(build(x), [[x, sequences(shape, lists)]], options)
}
/** The last two share a channel. */
const counting = [[1, 2, 3, 4, 5], [6, 7, 8], [9]]

describe('values', () => {
  it.each([
    ['sigmoid', (x) => 1 / (1 + Math.exp(-x))],
    ['tanh', Math.tanh],
    ['exp', Math.exp],
    ['relu', (x) => Math.max(x, 0)],
  ])('%s', (name, f) => expectClose(valuesOf([1], [[-2, 0, 0.5]], g[name]), [-2, 0, 0.5].map(f)))

  it('broadcasts along the first axes', () => {
    const matrix = constant([2, 3], [1, 2, 3, 4, 5, 6])
    expect(valuesOf([2], [[10, 20]], (x) => g.plus(x, matrix))).toEqual([[11, 22, 13, 24, 15, 26]])
    expect(valuesOf([2], [[10, 20]], (x) => g.minus(matrix, x))).toEqual([[-9, -18, -7, -16, -5, -14]])
    expect(valuesOf([], [[2, 0]], (x) => g.elementTimes(matrix, x))).toEqual([
      [2, 4, 6, 8, 10, 12, 0, 0, 0, 0, 0, 0],
    ])
  })

  it('multiplies column-major matrices', () => {
    const matrix = constant([2, 3], [1, 4, 2, 5, 3, 6])
    expect(valuesOf([3], [[1, 10, 100]], (x) => g.times(matrix, x))).toEqual([[321, 654]])
    expect(valuesOf([3, 2], [[1, 10, 100, 0, 1, 0]], (x) => g.times(matrix, x))).toEqual([[321, 654, 2, 5]])
    expect(valuesOf([1, 2], [[1, 2, 3, 4]], (x) => g.times(x, constant([2], [1, 10])))).toEqual([[21, 43]])
    expect(
      valuesOf([3], [[1, 10, 100]], (x) =>
        g.dense(x, matrix, constant([2], [-400, 1]), { activation: 'relu' }),
      ),
    ).toEqual([[0, 655]])
  })

  it('delays within each sequence', () => {
    expect(valuesOf([1], counting, (x) => g.pastValue(scalar(-1), x, 2))).toEqual([
      [-1, -1, 1, 2, 3],
      [-1, -1, 6],
      [-1],
    ])
    expect(valuesOf([1], counting, (x) => g.futureValue(scalar(-1), x))).toEqual([
      [2, 3, 4, 5, -1],
      [7, 8, -1],
      [-1],
    ])
    expect(valuesOf([1], [[1, 2]], (x) => g.pastValue(scalar(-1), x, 9))).toEqual([[-1, -1]])
  })

  it('runs loops in each direction', () => {
    const sums = (delay) => valuesOf([1], counting, (x) => loop(1, (h) => g.plus(h, x), delay))
    expectClose(sums(g.pastValue), [1.3, 3.3, 6.3, 10.3, 15.3, 6.3, 13.3, 21.3, 9.3])
    expectClose(sums(g.futureValue), [15.3, 14.3, 12.3, 9.3, 5.3, 21.3, 15.3, 8.3, 9.3])
  })

  it('runs a loop that no input enters', () => {
    const counter = loop(1, (h) => g.plus(h, scalar(1)))
    expectClose(
      valuesOf([1], [[0, 0], [10]], (x) => g.plus(counter, x)),
      [1.3, 2.3, 11.3],
    )
  })

  it('repeats the edge frames in a context window', () => {
    expect(valuesOf([1], counting.slice(1), (x) => g.contextWindow(x, [-1, 2]))).toEqual([
      [6, 8, 6, 8, 7, 8],
      [9, 9],
    ])
  })

  it('subsamples and stacks', () => {
    expect(valuesOf([1], counting, (x) => g.subsample(x, 2))).toEqual([[1, 3, 5], [6, 8], [9]])
    expect(valuesOf([1], counting, (x) => g.subsample(x, 3, { offsets: [0, 1, 2] }))).toEqual([
      [1, 2, 3, 4, 5, 5],
      [6, 7, 8],
      [9, 9, 9],
    ])
  })

  it('unstacks to the frame rate before subsampling', () => {
    const frames = counting.map((steps) => steps.flatMap((value) => [value, -value]))
    expect(valuesOf([2], frames, (x) => g.unstack(g.subsample(x, 3, { offsets: [0, 1, 2] }), 3))).toEqual(
      frames,
    )
    expect(
      valuesOf([1], counting, (x) => g.minus(x, g.unstack(g.subsample(x, 2, { offsets: [0, 0] }), 2))),
    ).toEqual([[0, 1, 0, 1, 0], [0, 1, 0], [0]])
  })

  it('slices and splices the last axis', () => {
    expect(
      valuesOf([2, 3], [[1, 2, 3, 4, 5, 6]], (x) => g.splice([g.slice(x, 2, 3), g.slice(x, 0, 1)])),
    ).toEqual([[5, 6, 1, 2]])
  })

  it('normalises', () => {
    expect(
      valuesOf([2], [[3, 5]], (x) => g.normalize(x, constant([2], [1, 2]), constant([2], [10, 2]))),
    ).toEqual([[20, 6]])
    expectClose(
      valuesOf([2], [[1, 5]], (x) => g.layerNorm(x, { epsilon: 5 })),
      [-2 / 3, 2 / 3],
    )
  })

  it('leaves hidden steps and gaps out of every sum', () => {
    const [z, y] = [input([2]), input([2])]
    const shifted = g.plus(z, constant([2], [0, Math.log(3)]))
    const all = g.combine([
      g.crossEntropyWithSoftmax(shifted, y),
      g.classificationError(shifted, y),
      g.reduceSum(g.exp(shifted)),
    ])
    const logits = sequences(
      [2],
      [
        [0, 0, 0, 0],
        [0, 0],
      ],
    )
    logits.data.fill(NaN, 6)
    const result = all.forward([
      [z, logits],
      [
        y,
        sequences(
          [2],
          [
            [1, 0, 0, 1],
            [0, 1],
          ],
        ),
      ],
    ])
    expectClose(
      all.outputs.map((output) => result.get(output).data),
      [-Math.log(0.25 * 0.75 * 0.75), 1, 12],
    )
    expect(result.get(all.outputs[0]).shape).toEqual([])
  })

  it('keeps an overflow in a gap out of the gradients', () => {
    const x = input([1])
    const scale = new g.Parameter([1], Float64Array.of(2))
    const loss = g.reduceSum(g.elementTimes(g.exp(g.plus(x, scalar(800))), scale))
    const { state } = loss.forward([[x, sequences([1], [[-800, -800], [-800]])]], { retainFor: [loss] })
    expect([...loss.backward(state, [[loss, 1]]).get(scale).data]).toEqual([3])
  })

  it('drops out by the seed alone, and only in training', () => {
    const ones = [Array(4000).fill(1)]
    const dropped = (options) => valuesOf([100], ones, (x) => g.dropout(x, 0.2), options)[0]
    const first = dropped({ training: true, seed: 1 })
    expect(dropped({ training: true, seed: 1 })).toEqual(first)
    expect(dropped({ training: true, seed: 2 })).not.toEqual(first)
    expect(dropped({ seed: 1 })).toEqual(ones[0])
    expect(new Set(first)).toEqual(new Set([0, 1.25]))
    expect(first.filter((value) => value === 0).length / 4000).toBeCloseTo(0.2, 1)
  })

  it('gives each dropout, and each step of a loop, a mask of its own', () => {
    const options = { training: true }
    const [differences] = valuesOf(
      [64],
      [Array(64).fill(1)],
      (x) => g.minus(g.dropout(x, 0.5), g.dropout(x, 0.5)),
      options,
    )
    expect(differences.some(Boolean)).toBe(true)
    const body = (x) => (h) => g.dropout(g.plus(x, g.elementTimes(h, scalar(0))), 0.5)
    const [steps] = valuesOf([64], [Array(128).fill(1)], (x) => loop(64, body(x)), options)
    expect(steps.slice(0, 64)).not.toEqual(steps.slice(64))
  })
})
