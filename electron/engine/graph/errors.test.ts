import { describe, expect, it } from 'vitest'
import { openDevice } from '../backend/device.ts'
import { isUserError } from '../schema/errors.ts'
import * as g from './library.ts'
import { input, lstmWeights, parameter, randomArguments, randomValue, scalar } from './testing/graphs.ts'

const [I, R, L] = ['invalidArgument', 'runtime', 'logic']
const unknown = g.inferred
const forward = (fn, options = {}) => fn.forward(randomArguments(fn), options)
const feed = (x, value, options = {}) => g.tanh(x).forward([[x, value]], options)
const zeros = (shape, mask = null) => new g.Value(shape, new Float64Array(g.totalSize(shape)), mask)
const mask = (shape, ...valid) => ({ shape, valid: Uint8Array.from(valid) })
const sparse = (changes) =>
  new g.Value([2, 1, 1], {
    format: 'csc',
    values: Float64Array.of(1),
    rowIndices: Int32Array.of(0),
    columnStarts: Int32Array.of(0, 1),
    ...changes,
  })

/** h = body(p), with p then replaced by close(h). */
function cycle(body, close) {
  const p = new g.Placeholder([2])
  const h = body(p)
  return h.replacePlaceholders([[p, close(h)]])
}

/** A function of two outputs, after a forward pass that retained the first. */
function retained() {
  const [x, plain, w, c] = [input([2]), input([2], { needsGradient: false }), parameter([2]), scalar(1)]
  const y = g.plus(g.elementTimes(x, w), g.plus(plain, c))
  const sum = g.reduceSum(y)
  const fn = g.combine([y, sum])
  const { state } = forward(fn, { retainFor: [y] })
  const gradientOf = (wanted) => fn.backward(state, [[y, 1]], { gradients: [wanted] })
  return { x, plain, w, c, y, sum, fn, state, gradientOf }
}

const building = [
  [R, 'does not stretch', () => g.plus(input([3, 1]), input([3, 4]))],
  [R, 'differ on axis 0', () => g.elementTimes(input([4]), input([3, 4]))],
  [R, 'left operand must have 2 axes', () => g.times(parameter([3]), input([3]))],
  [R, 'right operand must have 1 or 2 axes', () => g.times(parameter([3, 3]), input([3, 1, 1]))],
  [R, 'shapes are [3, 3] and []', () => g.times(parameter([3, 3]), input([]))],
  [R, 'inner sizes of [3, 2] and [3]', () => g.times(parameter([3, 2]), input([3]))],
  [R, 'inner sizes of [3, 5] and [?]', () => g.times(parameter([3, 5]), input([unknown]))],
  [R, 'but the labels [4]', () => g.crossEntropyWithSoftmax(input([3]), input([4]))],
  [R, 'but the labels [?]', () => g.classificationError(input([5]), input([unknown]))],
  [R, '2 axes are to be summed', () => g.reduceSum(input([3]), { lastAxes: 2 })],
  [R, 'appears twice', ({ y, fn }) => g.combine([fn, y])],
  [R, 'cannot be used as one variable', ({ fn }) => g.tanh(fn)],
  [R, 'no total size', () => g.totalSize([2, unknown])],
  [R, 'does not fit the last axis', () => g.slice(input([3]), 2, 4)],
  [R, 'agree on all others', () => g.splice([input([2, 2]), input([3, 2])])],
  [R, 'a bias [m]', () => g.dense(input([2]), parameter([3, 2]), parameter([2]))],
  [
    R,
    'recurrent weights [4H, H]',
    () => g.lstm(input([2]), { ...lstmWeights(2, 2), recurrentWeights: parameter([8, 3]) }),
  ],
  [I, 'one axis at most', () => g.crossEntropyWithSoftmax(input([3, 2]), input([3, 2]))],
  [I, 'exactly one dynamic axis, but has 0', () => g.pastValue(scalar(0), parameter([2]))],
  [
    I,
    'exactly one dynamic axis, but has 2',
    () => g.futureValue(scalar(0), input([2], { dynamicAxes: ['a', 'b'] })),
  ],
  [I, 'the step must be a whole number', () => g.pastValue(scalar(0), input([2]), 0)],
  [I, "cannot be a function's output", () => g.combine([parameter([2])])],
  [I, 'of kind "constant"', () => parameter([2]).as('constant')],
  [I, 'is not in this function', ({ fn, x }) => fn.replacePlaceholders([[new g.Placeholder([2]), x]])],
  [I, 'the shapes differ', () => cycle(g.tanh, () => input([3]))],
  [I, 'does not match the last axes', () => zeros([2, 3, 1], mask([2, 1], 1, 1))],
  [I, 'positive whole numbers', () => input([0])],
  [I, 'but 3 were given', () => new g.Parameter([2], [1, 2, 3])],
  [I, 'Put a number in a Constant', () => g.plus(input([2]), 1)],
  [I, 'the rate must be', () => g.dropout(input([2]), 1)],
  [I, 'must have been subsampled by 2', () => g.unstack(g.subsample(input([2]), 3), 2)],
  [R, 'a multiple of 2', () => g.unstack(g.subsample(input([3]), 2), 2)],
  [I, 'offsets must be', () => g.contextWindow(input([2]), [0.5])],
  [I, 'takes 2 operands', () => g.primitive('Plus', [input([2])])],
  [L, '(time) and (other)', () => g.plus(input([2]), input([2], { dynamicAxes: ['other'] }))],
  [L, '(time) and (time/2)', ({ x }) => g.combine([g.tanh(x), g.subsample(x, 2)])],
  [L, 'mix float32 and float64', () => g.plus(input([2]), new g.Input([2]))],
  [
    L,
    'Plus: the operands mix',
    () =>
      cycle(
        (p) => g.plus(p, input([2])),
        () => new g.Input([2]),
      ),
  ],
  [L, 'same function is given twice', ({ y }) => g.combine([y, y])],
  [L, 'Unknown operation "Cosine"', () => g.primitive('Cosine', [input([2])])],
]

const compiling = [
  [L, 'but is the parameter []', () => forward(g.pastValue(parameter([]), input([2])))],
  [
    L,
    'but is the constant [1]',
    () => forward(g.pastValue(new g.Constant([1], Float64Array.of(0)), input([2]))),
  ],
  [L, 'must have one static axis', () => forward(g.pastValue(scalar(0), input([2, 2])))],
  [L, 'retained for one output', ({ fn, y, sum }) => forward(fn, { retainFor: [y, sum] })],
  [L, 'retainFor differs', ({ fn, sum }) => forward(fn, { retainFor: [sum] })],
  [L, 'another device', ({ fn }) => forward(fn, { device: openDevice({ device: 'cpu', threads: 1 }) })],
  [L, 'has no delay', () => forward(cycle((p) => g.plus(p, input([2])), g.tanh))],
  [
    L,
    'was declared with the shape [2]',
    (_, x = input([unknown])) => g.plus(x, parameter([2])).forward([[x, randomValue([3])]]),
  ],
  [L, 'still in the graph', () => forward(g.plus(input([2]), new g.Placeholder([2])))],
  [
    I,
    'both the past and the future',
    () =>
      forward(
        cycle(
          (p) => g.futureValue(scalar(0), g.plus(p, input([2]))),
          (h) => g.pastValue(scalar(0), h),
        ),
      ),
  ],
  [
    I,
    'Every cycle must pass through a delay',
    () =>
      forward(
        cycle(
          (p) => g.plus(p, input([2])),
          (h) => g.plus(h, g.pastValue(scalar(0), h)),
        ),
      ),
  ],
  [
    I,
    'cannot be part of a loop',
    () =>
      forward(
        cycle(
          (p) => g.plus(g.reduceSum(p), input([2])),
          (h) => g.pastValue(scalar(0), h),
        ),
      ),
  ],
  [I, 'is a weight', () => forward(g.dense(input([2]), input([2, 2]), parameter([2])))],
]

const forwards = [
  [L, 'Not implemented', ({ y }) => y.root.forward()],
  [I, 'was given no value', ({ fn }) => fn.forward([])],
  [I, 'is not an output of this function', ({ fn, x }) => forward(fn, { outputs: [g.tanh(x)] })],
  [I, 'was given dense data', () => feed(input([2], { sparse: true }), zeros([2, 1, 1]))],
  [I, 'must be in CSC format', () => feed(input([2], { sparse: true }), sparse({ format: 'csr' }))],
  [
    I,
    'CSC data is damaged',
    () => feed(input([2], { sparse: true }), sparse({ rowIndices: Int32Array.of(2) })),
  ],
  [
    I,
    'a column for each',
    () => feed(input([2], { sparse: true }), sparse({ columnStarts: Int32Array.of(0, 1, 1) })),
  ],
  [I, 'but got [2, 3]', () => feed(input([2]), zeros([2, 3]))],
  [I, 'but got [3, 1, 1]', () => feed(input([2]), zeros([3, 1, 1]))],
  [I, 'A mask must have the shape [3, 1]', () => feed(input([2]), zeros([2, 3, 1], mask([1], 1)))],
  [I, 'hides step 1 of sequence 0', () => feed(input([2]), zeros([2, 3, 1], mask([3, 1], 1, 0, 1)))],
  [I, 'Storage for the output', ({ fn, y }) => forward(fn, { outputs: [[y, zeros([2, 1, 1])]] })],
  [
    I,
    'other sequence lengths',
    ({ fn, x, plain }) =>
      fn.forward([
        [x, randomValue([2], [2])],
        [plain, randomValue([2], [3])],
      ]),
  ],
  [L, 'was given float32 data', () => feed(input([2]), g.Value.ofSequences([2], [[1, 2]]))],
  [L, 'has 2 dynamic axes', () => feed(input([2], { dynamicAxes: ['a', 'b'] }), zeros([2, 1, 1, 1]))],
]

const backwards = [
  [L, 'a primitive cannot run', ({ y }) => y.root.backward()],
  [I, 'needs the state', ({ fn, y }) => fn.backward(null, [[y, 1]])],
  [I, "this function's own", ({ fn, y }) => fn.backward({}, [[y, 1]])],
  [I, 'own forward pass', ({ fn, y }) => fn.backward(retained().state, [[y, 1]])],
  [I, 'is not an output', ({ fn, state, x }) => fn.backward(state, [[x, 1]])],
  [I, 'needs the gradient of the retained output', ({ fn, state }) => fn.backward(state, [])],
  [I, 'was not retained', ({ fn, state, sum }) => fn.backward(state, [[sum, 1]])],
  [I, 'sequences of 5, 1 steps', ({ fn, state, y }) => fn.backward(state, [[y, randomValue([2], [5, 1])]])],
  [I, 'output [2] has no gradient', ({ gradientOf, y }) => gradientOf(y)],
  [I, 'constant [] has no gradient', ({ gradientOf, c }) => gradientOf(c)],
  [I, 'input [2] has no gradient', ({ gradientOf, plain }) => gradientOf(plain)],
  [I, 'Storage for the parameter', ({ gradientOf, w }) => gradientOf([w, zeros([3])])],
  [L, 'has run forwards again', ({ fn, gradientOf, w }) => [forward(fn), gradientOf(w)]],
  [L, 'was written since', ({ gradientOf, w }) => [w.write(0), gradientOf(w)]],
  [
    L,
    'one root gradient',
    ({ fn, state, y, sum }) =>
      fn.backward(state, [
        [y, 1],
        [sum, 1],
      ]),
  ],
  [
    L,
    'cannot be differentiated',
    ({ x, plain }, errors = g.classificationError(x, plain)) =>
      errors.backward(forward(errors, { retainFor: [errors] }).state, [[errors, 1]]),
  ],
]

describe.each(Object.entries({ building, compiling, forwards, backwards }))('errors in %s', (_, cases) => {
  it.each(cases)('%s: %s', (kind, message, provoke) => {
    const scene = retained()
    let error
    try {
      provoke(scene)
    } catch (thrown) {
      error = thrown
    }
    expect(error).toBeInstanceOf(g.GraphError)
    expect([error.kind, error.message]).toEqual([kind, expect.stringContaining(message)])
    expect(isUserError(error)).toBe(true)
  })
})

it('can retain another root after release', () => {
  const { fn, sum, w } = retained()
  fn.release()
  expect(fn.backward(forward(fn, { retainFor: [sum] }).state, [[sum, 1]]).get(w).shape).toEqual([2])
})

it('keeps no argument of a refused call', () => {
  const { fn, x, plain } = retained()
  const holed = zeros([2, 3, 1], mask([3, 1], 1, 0, 1))
  expect(() =>
    fn.forward([
      [x, randomValue([2], [3])],
      [plain, holed],
    ]),
  ).toThrow('hides step 1')
  expect(() => fn.forward([[plain, randomValue([2], [3])]])).toThrow('was given no value')
})
