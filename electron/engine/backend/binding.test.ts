// The addon must turn every bad argument into a JavaScript error.
import { describe, expect, it } from 'vitest'
import { Arena } from './arena.ts'
import { openDevice } from './device.ts'
import { Tensor } from './tensor.ts'

const open = () => openDevice({ device: 'cpu', threads: 2 })
const device = open()
const { kernels } = device
const floats = (rows, cols) => device.zeros(rows, cols, 'float32')
const ctcWith = (utterances) =>
  kernels.ctc({
    logits: floats(4, 3),
    blank: 2,
    logPriors: null,
    posteriors: null,
    gradient: null,
    logTotals: new Float64Array(utterances.length),
    utterances,
  })
const utterance = {
  firstRow: 0,
  rowStep: 1,
  frames: 4,
  labels: Int32Array.of(0),
  deadlines: null,
  bestStates: null,
}

function released() {
  const tensor = floats(2, 2)
  tensor.dispose()
  return tensor
}

describe('the binding', () => {
  it.each([
    ['a released tensor', () => kernels.fill(released(), 1), /released/],
    ['another device’s tensor', () => kernels.fill(open().zeros(1, 1, 'float32'), 1), /another device/],
    [
      'a view past its memory',
      () => kernels.fill(new Tensor(floats(2, 2).storage, 'float32', 3, 2), 1),
      /does not fit its memory/,
    ],
    [
      'a negative offset',
      () => kernels.fill(new Tensor(floats(2, 2).storage, 'float32', 1, 1, -4), 1),
      /whole number/,
    ],
    ['something that is no tensor', () => kernels.fill({}, 1), /not a tensor/],
    ['a missing operand', () => kernels.logSoftmax(floats(1, 2), null), /missing/],
    [
      'mixed element types',
      () => kernels.add(floats(1, 2), device.zeros(1, 2, 'float64'), floats(1, 2), false),
      /element type/,
    ],
    [
      'sizes that do not multiply',
      () => kernels.matmul(floats(2, 3), false, floats(4, 5), false, floats(2, 5), false),
      /b is 4 x 5 but must be 3 x 5/,
    ],
    ['a short host array', () => floats(2, 2).read(new Float32Array(3)), /3 entries but must have 4/],
    ['a host array of another type', () => floats(2, 2).write(new Float64Array(4)), /kind of typed array/],
    [
      'a label past the classes',
      () =>
        kernels.crossEntropy(floats(1, 2), Int32Array.of(2), null, new Float64Array(1), new Int32Array(1)),
      /labels holds 2/,
    ],
    ['an utterance past the rows', () => ctcWith([{ ...utterance, rowStep: 2 }]), /does not fit 4 rows/],
    ['utterances that overlap', () => ctcWith([utterance, utterance]), /share row 0/],
    ['more memory than there is', () => device.allocate(2 ** 52), /Out of memory/],
  ])('refuses %s', (_, call, message) => {
    expect(call).toThrow(message)
  })

  it('refuses a closed device', () => {
    const closed = open()
    const tensor = closed.zeros(1, 1, 'float32')
    closed.close()
    expect(() => tensor.read()).toThrow(/closed/)
  })

  it.runIf(process.arch === 'x64')('flushes denormals inside kernels, on every thread', () => {
    const tiny = floats(512, 1024).write(new Float32Array(512 * 1024).fill(1e-30))
    kernels.scale(tiny, 1e-10, tiny, false)
    expect(Math.fround(1e-40)).toBeGreaterThan(0)
    expect(tiny.read().every((value) => value === 0)).toBe(true)
  })

  it.each([
    [false, false],
    [true, false],
    [false, true],
  ])(
    'gives the very same product on any number of threads (transposed: %s, %s)',
    (transposeA, transposeB) => {
      const [rows, depth, cols] = [50, 700, 90]
      const values = (count) => Float32Array.from({ length: count }, (_, index) => Math.sin(index))
      const [alone, ...shared] = [1, 2, 7].map((threads) => {
        const own = openDevice({ device: 'cpu', threads })
        const a = own.tensorOf(values(rows * depth), ...(transposeA ? [depth, rows] : [rows, depth]))
        const b = own.tensorOf(values(depth * cols), ...(transposeB ? [cols, depth] : [depth, cols]))
        const out = own.zeros(rows, cols, 'float32')
        own.kernels.matmul(a, transposeA, b, transposeB, out, false)
        const product = out.read()
        own.close()
        return product
      })
      expect(shared).toEqual([alone, alone])
    },
  )

  it('leaves JavaScript its denormals', () => {
    kernels.fill(floats(64, 1024), 1)
    expect(Float64Array.of(Number.MIN_VALUE)[0] * 2).toBeGreaterThan(0)
  })

  it('gives blocks larger than Electron’s allocator allows', () => {
    const large = new Tensor(device.allocate(3 * 2 ** 30), 'float32', 3 * 2 ** 18, 1024)
    const last = large.rowRange(large.rows - 1, 1).columnRange(1023, 1)
    expect([...last.write(Float32Array.of(7)).read()]).toEqual([7])
    large.dispose()
  })
})

describe('an arena', () => {
  it('allocates nothing once it has seen a step', () => {
    const arena = new Arena(device)
    const step = () => {
      arena.reset()
      return [900, 700, 800].map((rows) => arena.tensor(rows, 512, 'float32'))
    }
    step()
    const [warm, again] = [step(), step()]
    expect(new Set([...warm, ...again].map(({ storage }) => storage)).size).toBe(1)
    expect(warm.map(({ byteOffset }) => byteOffset)).toEqual([0, 900 * 2048, 1600 * 2048])
  })
})
