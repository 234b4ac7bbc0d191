import type { Tensor } from '../tensor.ts'
import type { Probe, Workbench } from './workbench.ts'

const rows = 37

/** A GPU gives a short row to a warp, and a long one to a block. */
function onShortAndLongRows(
  kernel: string,
  run: (bench: Workbench, x: Tensor) => ReturnType<Probe['run']>,
): Probe {
  return {
    kernel,
    run: (bench) => [bench.random(rows, 70, 4), bench.random(3, 1100, 4)].flatMap((x) => run(bench, x)),
  }
}

const like = (bench: Workbench, x: Tensor): Tensor => bench.random(x.rows, x.cols)

function lstm(bench: Workbench, reverse: boolean): Tensor[] {
  const [channels, cells, frames] = [9, 20, 9 * 5]
  const pass = {
    channels,
    reverse,
    continues: bench.column(bench.integers(frames, 6).map((lot) => Math.min(lot - 1, 1))),
    recurrentWeights: bench.random(cells, 4 * cells, 0.5),
    gates: bench.random(frames, 4 * cells),
    cell: bench.output(frames, cells),
    initialCell: bench.random(channels, cells),
    initialHidden: bench.random(channels, cells),
    hidden: bench.output(frames, cells),
    previousHidden: bench.output(frames, cells),
    hiddenGradient: bench.random(frames, cells),
    gatesGradient: bench.output(frames, 4 * cells),
  }
  bench.kernels.lstmForward(pass)
  bench.kernels.lstmBackward(pass)
  return [pass.cell, pass.hidden, pass.previousHidden, pass.gatesGradient]
}

export const layerProbes: readonly Probe[] = [
  {
    kernel: 'pinned upload',
    run(bench) {
      const values = bench.random(200, 100).read()
      const memory = new Uint8Array(values.buffer)
      const out = bench.output(200, 100)
      bench.kernels.pin(memory)
      out.write(values)
      bench.kernels.unpin(memory)
      return [out]
    },
  },
  onShortAndLongRows('fill, scale, add, multiply, clamp', (bench, x) => {
    const out = like(bench, x)
    bench.kernels.fill(out.columnRange(3, 9), 0.25)
    bench.kernels.scale(x, -0.5, out, true)
    bench.kernels.add(out, bench.random(1, x.cols), out, false)
    bench.kernels.multiply(x, bench.random(x.rows, x.cols / 2), out, true)
    bench.kernels.clamp(out, 2)
    return [out]
  }),
  {
    kernel: 'sumInto, sumOfSquares',
    run(bench) {
      const x = bench.random(300, 70)
      const sums = [bench.random(1, 70), bench.random(300, 1), bench.random(1, 35)]
      for (const out of sums) bench.kernels.sumInto(x, out, true)
      return [...sums, [bench.kernels.sumOfSquares(x)]]
    },
  },
  {
    kernel: 'matmul',
    run: (bench) =>
      [0, 1, 2, 3].map((flips) => {
        const [transposeA, transposeB, depth] = [flips % 2 === 1, flips > 1, flips === 1 ? 270 : 19]
        const a = transposeA ? bench.random(depth, rows) : bench.random(rows, depth)
        const b = transposeB ? bench.random(70, depth) : bench.random(depth, 70)
        const out = bench.random(rows, 70)
        bench.kernels.matmul(a, transposeA, b, transposeB, out, flips !== 0)
        return out
      }),
  },
  {
    kernel: 'matmul, known answer',
    answer: [19, 22, 43, 50],
    run(bench) {
      const out = bench.output(2, 2)
      bench.kernels.matmul(
        bench.tensor([1, 2, 3, 4], 2, 2),
        false,
        bench.tensor([5, 6, 7, 8], 2, 2),
        false,
        out,
        false,
      )
      return [out]
    },
  },
  {
    kernel: 'activate',
    run: (bench) =>
      (['identity', 'sigmoid', 'tanh', 'relu', 'exp'] as const).flatMap((f) => {
        const [y, gradient] = [bench.output(rows, 70), bench.output(rows, 70)]
        bench.kernels.activate(f, bench.random(rows, 70, 2), bench.random(1, 70), y)
        bench.kernels.activateBackward(f, y, like(bench, y), gradient, false)
        return [y, gradient]
      }),
  },
  {
    kernel: 'gatherRows, scatterAddRows',
    run: (bench) =>
      [rows, 300].flatMap((count) => {
        const [table, gathered] = [bench.random(20, 35), bench.output(count, 35)]
        const index = bench.column(bench.integers(count, 22))
        bench.kernels.gatherRows(table, index, -1, gathered)
        bench.kernels.scatterAddRows(like(bench, gathered), index, table)
        return [gathered, table]
      }),
  },
  {
    kernel: 'matmul in bfloat16',
    run(bench) {
      // Small whole numbers lose nothing to the rounding.
      const whole = (height: number, width: number): Tensor =>
        bench.tensor(bench.integers(height * width, 100), height, width)
      const out = bench.output(70, 50)
      bench.kernels.allowBfloat16(true)
      bench.kernels.matmul(whole(70, 65), false, whole(65, 50), false, out, false)
      bench.kernels.matmul(whole(33, 70), true, whole(50, 33), true, out, true)
      bench.kernels.allowBfloat16(false)
      return [out]
    },
  },
  {
    kernel: 'batchNorm',
    run(bench) {
      const x = bench.random(300, 70)
      const [out, inverseDeviation, gradient] = [like(bench, x), bench.output(1, 70), like(bench, x)]
      const running = bench.random(2, 70)
      bench.kernels.batchNorm({
        x,
        training: true,
        momentum: 0.5,
        epsilon: 1e-3,
        running,
        out,
        inverseDeviation,
      })
      bench.kernels.batchNormBackward(out, inverseDeviation, like(bench, x), gradient, true)
      return [out, running, gradient]
    },
  },
  {
    kernel: 'mixRows',
    run(bench) {
      const [x, weights, out] = [bench.random(20, 35), bench.random(3, 35), bench.output(300, 35)]
      const index = bench.tensor(bench.integers(900, 22), 300, 3, 'int32')
      bench.kernels.mixRows(x, index, weights, out, false)
      bench.kernels.mixRowsWeightGradient(x, index, like(bench, out), weights, true)
      return [out, weights]
    },
  },
  {
    kernel: 'attention',
    run(bench) {
      const utterances = [9, 5].map((frames, firstRow) => ({ firstRow, rowStep: 2, frames }))
      const [projected, out, gradient] = [bench.random(18, 240), bench.output(18, 80), bench.output(18, 240)]
      const pass = { utterances, heads: 2, projected, out, logSums: bench.output(18, 2) }
      bench.kernels.attention(pass)
      bench.kernels.attentionBackward(pass, like(bench, out), gradient)
      return [out, gradient]
    },
  },
  onShortAndLongRows('logSoftmax', (bench, x) => {
    const [y, gradient] = [like(bench, x), like(bench, x)]
    bench.kernels.logSoftmax(x, y)
    bench.kernels.logSoftmaxBackward(y, like(bench, x), gradient, true)
    return [y, gradient]
  }),
  onShortAndLongRows('crossEntropy, argmax', (bench, x) => {
    const [logProbs, best, maxima] = [
      new Float64Array(x.rows),
      new Int32Array(x.rows),
      new Int32Array(x.rows),
    ]
    const gradient = like(bench, x)
    bench.kernels.crossEntropy(x, bench.integers(x.rows, x.cols).fill(-1, 1, 2), gradient, logProbs, best)
    bench.kernels.argmax(x, maxima)
    return [gradient, logProbs, best, maxima]
  }),
  onShortAndLongRows('layerNorm', (bench, x) => {
    const [y, scales, gradient] = [like(bench, x), bench.output(x.rows, 1), like(bench, x)]
    bench.kernels.layerNorm(x, 1e-5, y, scales)
    bench.kernels.layerNormBackward(y, scales, like(bench, x), gradient, false)
    return [y, scales, gradient]
  }),
  onShortAndLongRows('dropout', (bench, x) => {
    bench.kernels.dropout(x, bench.column(bench.integers(x.rows, 1000)), 0.3, 12345, x, false)
    return [x]
  }),
  { kernel: 'lstm', run: (bench) => [...lstm(bench, false), ...lstm(bench, true)] },
  onShortAndLongRows('sgdStep', (bench, weights) => {
    const velocity = like(bench, weights)
    const step = { gradientScale: 0.5, rate: 0.1, momentum: 0.9, nesterov: true, l1: 0.01, l2: 0.01 }
    bench.kernels.sgdStep(weights, like(bench, weights), velocity, step)
    return [weights, velocity]
  }),
  onShortAndLongRows('adamStep', (bench, weights) => {
    const [mean, square] = [like(bench, weights), like(bench, weights)]
    const step = {
      gradientScale: 0.5,
      rate: 0.1,
      beta1: 0.9,
      beta2: 0.99,
      epsilon: 1e-3,
      weightDecay: 0.1,
      step: 3,
    }
    bench.kernels.fill(square, 0.5)
    bench.kernels.adamStep(weights, like(bench, weights), mean, square, step)
    return [weights, mean, square]
  }),
]
