import { describe, expect, it } from 'vitest'
import * as g from './library.ts'
import { applyCriterion } from './operations/criterion.ts'
import { expectClose, input, parameter, randomValue, run, scalar, sequences } from './testing/graphs.ts'
import { packedLayout } from './values/rows.ts'

describe('variables', () => {
  it('come in five kinds', () => {
    const all = [
      new g.Input([2]),
      parameter([2]),
      scalar(1),
      new g.Placeholder([2]),
      g.tanh(input([2])).output,
    ]
    expect(all.map(({ kind, dataType, dynamicAxes }) => [kind, dataType, dynamicAxes])).toEqual([
      ['input', 'float32', ['time']],
      ['parameter', 'float64', []],
      ['constant', 'float64', []],
      ['placeholder', undefined, ['time']],
      ['output', 'float64', ['time']],
    ])
    expect(all[4].as('output').owner.operationName).toBe('Tanh')
  })

  it('own a copy of their value', () => {
    const values = Float32Array.of(1, 2)
    const constant = new g.Constant([2], values)
    values[0] = constant.read()[1] = 9
    expect([...constant.read()]).toEqual([1, 2])
  })
})

describe('shape inference', () => {
  const unknown = g.inferred
  it.each([
    [[3], [3, 4], [3, 4]],
    [[], [3, 4], [3, 4]],
    [[unknown, 4], [3], [3, 4]],
    [[unknown], [unknown, 2], [unknown, 2]],
  ])('broadcasts %j with %j', (a, b, shape) => {
    expect(g.plus(input(a), input(b)).output.shape).toEqual(shape)
    expect(g.elementTimes(input(b), input(a)).output.shape).toEqual(shape)
  })

  it("takes an input's inferred dimension from its first value", () => {
    const x = input([unknown])
    const fn = g.splice([x, x])
    expect(run(fn, [[x, sequences([2], [[1, 2]])]])).toEqual([[1, 2, 1, 2]])
    expect(x.shape).toEqual([unknown])
    expect(() => fn.forward([[x, randomValue([3])]])).toThrow('needs a value of shape [2]')
  })

  it('takes the first known data type, and learns the rest on replacement', () => {
    const p = new g.Placeholder([unknown])
    expect(g.plus(p, parameter([2])).output.dataType).toBe('float64')
    const fn = g.tanh(p)
    expect(fn.output.dataType).toBeUndefined()
    fn.replacePlaceholders([[p, parameter([2])]])
    expect(fn.output).toMatchObject({ dataType: 'float64', shape: [2], dynamicAxes: [] })
  })
})

describe('composites', () => {
  it('list each leaf once, depth first', () => {
    const [x, w, c, p] = [input([2]), parameter([2, 2]), scalar(1), new g.Placeholder([2])]
    const fn = g.plus(g.times(w, g.plus(x, c)), g.times(w, g.plus(p, x)))
    expect(fn.inputs).toEqual([w, x, c, p])
    expect([fn.arguments, fn.parameters, fn.constants, fn.placeholders]).toEqual([[x], [w], [c], [p]])
  })

  it('combine the very same variables', () => {
    const [a, b, c] = [g.tanh(input([2])), g.exp(input([2])), g.reduceSum(input([2]))]
    const { outputs } = g.combine([g.combine([a, b]), c])
    expect(outputs.map((output, index) => output === [a, b, c][index].output)).toEqual([true, true, true])
  })

  it('replace placeholders in several calls', () => {
    const [p, q, x] = [new g.Placeholder([1]), new g.Placeholder([1]), input([1])]
    const fn = g.minus(p, q)
    expect(fn.replacePlaceholders([[p, g.plus(x, q)]])).toBe(fn)
    expect(fn.placeholders).toEqual([q])
    fn.replacePlaceholders(new Map([[q, g.exp(x)]]))
    expectClose(run(fn, [[x, sequences([1], [[3]])]]), [3])
  })

  it('are unchanged by a replacement that fails', () => {
    const p = new g.Placeholder([g.inferred])
    const fn = g.plus(p, parameter([2]))
    expect(() => fn.replacePlaceholders([[p, input([3])]])).toThrow(g.GraphError)
    expect(fn.placeholders).toEqual([p])
  })

  it('can be very deep', () => {
    const [x, one] = [input([1]), scalar(1)]
    let fn = g.plus(x, one)
    for (let depth = 1; depth < 20000; depth++) fn = g.plus(fn, one)
    expect(run(fn, [[x, sequences([1], [[0]])]])).toEqual([[20000]])
  })

  it("can be built by CNTK's operation names", () => {
    const x = input([1])
    const fn = g.primitive('Plus', [x, g.primitive('PastValue', [scalar(0), x], { step: 2 })], {
      name: 'sum',
    })
    expect(run(fn, [[x, sequences([1], [[1, 2, 3]])]])).toEqual([[1, 2, 4]])
    expect(fn.name).toBe('sum')
  })
})

describe('forward and backward', () => {
  it('pack first fit', () => {
    const { channels, sequences } = packedLayout([3, 5, 4, 2, 1])
    expect(channels).toBe(3)
    expect(sequences.map(({ channel, begin }) => [channel, begin])).toEqual([
      [0, 0],
      [1, 0],
      [2, 0],
      [0, 3],
      [2, 4],
    ])
  })

  it('give a mask only if lengths differ, and a state only if asked', () => {
    const x = input([2])
    const fn = g.tanh(x)
    const even = fn.forward([[x, randomValue([2], [3, 3])]])
    expect([even.get(fn).shape, even.get(fn).mask, even.state]).toEqual([[2, 3, 2], null, null])
    expect([...fn.forward([[x, randomValue([2], [1, 2])]]).get(fn).mask.valid]).toEqual([1, 0, 1, 1])
  })

  it("show a parameter's update in every function that uses it", () => {
    const w = new g.Parameter([1], 2)
    const users = [g.plus(w, w), g.elementTimes(w, w)]
    expect(users.map((fn) => run(fn, []))).toEqual([[4], [4]])
    w.write([3])
    expect(users.map((fn) => run(fn, []))).toEqual([[6], [9]])
  })

  it('need only the arguments of the outputs asked for', () => {
    const [x, labels] = [input([1]), input([1])]
    const y = g.plus(x, x)
    const both = g.combine([y, g.crossEntropyWithSoftmax(y, labels)])
    expect([...both.forward([[x, sequences([1], [[2]])]], { outputs: [y] }).get(y).data]).toEqual([4])
  })

  it('overwrite given storage, as often as asked', () => {
    const [x, w, unused] = [input([1]), new g.Parameter([1], Float64Array.of(3)), parameter([1])]
    const y = g.elementTimes(x, w)
    const fn = g.combine([y, g.plus(x, unused)])
    const [output, gradient] = [
      sequences(
        [1],
        [
          [9, 9],
          [9, 9],
        ],
      ),
      new g.Value([1], Float64Array.of(9)),
    ]
    const result = fn.forward([[x, sequences([1], [[1, 2], [4]])]], {
      outputs: [[y, output]],
      retainFor: [y],
    })
    expect(result.get(y)).toBe(output)
    expect(output.sequences().map((steps) => [...steps])).toEqual([[3, 6], [12]])
    for (const factor of [1, 2]) {
      const gradients = fn.backward(result.state, [[y, factor]], { gradients: [[w, gradient], unused] })
      expect([gradient.data[0], gradients.get(unused).data[0]]).toEqual([7 * factor, 0])
    }
  })

  it('take sparse inputs', () => {
    const x = new g.Input([3], { sparse: true })
    const fn = g.times(new g.Constant([1, 3], [1, 10, 100]), x)
    const data = {
      format: 'csc',
      values: Float32Array.of(1, 2, 3),
      rowIndices: Int32Array.of(0, 2, 1),
      columnStarts: Int32Array.of(0, 2, 2, 3, 3),
    }
    const value = new g.Value([3, 2, 2], data, { shape: [2, 2], valid: Uint8Array.of(1, 1, 1, 0) })
    expect(run(fn, [[x, value]])).toEqual([[201, 0], [30]])
  })

  it("carry a criterion's side input and report", () => {
    const channel = new g.SideChannel('slope')
    const criterion = {
      name: 'Slope',
      compute({ kernels, gradient, layout }, slope) {
        kernels.fill(gradient, slope)
        return { loss: 5, report: layout.sequences.length }
      },
    }
    const x = input([1])
    const loss = applyCriterion(
      criterion,
      [g.dense(x, new g.Constant([1, 1], Float64Array.of(2)), parameter([1]))],
      channel,
    )
    const args = [[x, sequences([1], [[1], [2]])]]
    expect(() => loss.forward(args, { retainFor: [loss] })).toThrow('side input "slope" was not given')
    const result = loss.forward(args, { retainFor: [loss], side: [channel.with(3)] })
    expect([result.get(loss).data[0], result.report(channel)]).toEqual([5, 2])
    for (const factor of [10, 1]) {
      expect([...loss.backward(result.state, [[loss, factor]]).get(x).data]).toEqual([6 * factor, 6 * factor])
    }
  })
})
