// Where an epoch's time goes, and how near a step comes to the rate of its matrix products alone.
import { openDevice } from '../../../dist/electron/engine/index.js'
import { profile, train } from '../harness/jobs.js'
import { alternate, secondsOf } from '../harness/measure.js'
import { crossEntropyJob, dnnWidths, htkCorpus, sequenceJob } from '../harness/workloads.js'
import { runTorch } from '../peers/torch.js'

const percent = (share) => `${(100 * share).toFixed(1)}%`

function listShares({ kernels, seconds }) {
  const rest = seconds - Object.values(kernels).reduce((sum, each) => sum + each, 0)
  return [...Object.entries(kernels).sort(([, a], [, b]) => b - a), ['outside kernels', rest]]
    .filter(([, each]) => each >= 0.005 * seconds)
    .map(([name, each]) => `${name} ${percent(each / seconds)}`)
    .join(', ')
}

const frames = 256
/** [rows, depth, columns, transposeA, transposeB]: each layer forwards, by its weights, and by its input. */
const products = dnnWidths.slice(1).flatMap((outputs, layer) => {
  const inputs = dnnWidths[layer]
  const all = [
    [frames, inputs, outputs, false, false],
    [inputs, frames, outputs, true, false],
    [frames, outputs, inputs, false, true],
  ]
  return layer === 0 ? all.slice(0, 2) : all
})
const flopsPerStep = products.reduce((sum, [rows, depth, columns]) => sum + 2 * rows * depth * columns, 0)
const rate = (seconds) => `${(flopsPerStep / seconds / 1e9).toFixed(0)} GFLOP/s`

function timeProducts(threads) {
  const device = openDevice({ device: 'cpu', threads })
  const matrix = (rows, columns, transposed) =>
    device.tensorOf(
      new Float32Array(rows * columns).map(Math.random),
      ...(transposed ? [columns, rows] : [rows, columns]),
    )
  const calls = products.map(([rows, depth, columns, transposeA, transposeB]) => [
    ...[matrix(rows, depth, transposeA), transposeA, matrix(depth, columns, transposeB), transposeB],
    ...[matrix(rows, columns), false],
  ])
  const seconds = secondsOf(() => calls.forEach((call) => device.kernels.matmul(...call)), 3)
  device.close()
  return { seconds }
}

export default async function* shares(bench) {
  const { an4, scratch, rounds } = bench
  const corpus = htkCorpus(an4)
  // The second epoch has its lattices in memory, which leaves the criterion its largest share.
  const [, mmi] = profile(scratch, sequenceJob(bench, 'mmi', corpus, { epochs: 2 })).epochs
  yield {
    work: 'Lattice criterion’s share of an MMI epoch on the SLF lattices, 1 thread',
    ours: listShares(mmi),
    ratios: [mmi.kernels.lattice / mmi.seconds],
    most: 0.05,
  }

  const threads = 2
  const job = crossEntropyJob(corpus, { threads })
  const [epoch] = profile(scratch, job).epochs
  yield {
    work: 'Matrix products’ share of a cross entropy epoch, 2 threads',
    ours: listShares(epoch),
    ratios: [epoch.kernels.matmul / epoch.seconds],
  }

  const timeStep = () => {
    const trained = train(scratch, job)
    return { seconds: (trained.seconds * frames) / trained.frames }
  }
  const libraries = {
    'our own': () => timeProducts(threads),
    'PyTorch’s': () => runTorch(threads, 'products', JSON.stringify(products)),
  }
  for (const [whose, timeLibrary] of Object.entries(libraries)) {
    const { first, second, ratios } = await alternate(rounds, timeStep, timeLibrary)
    yield {
      work: `A whole DNN step against ${whose} products alone, 2 threads`,
      ours: rate(first.seconds),
      other: rate(second.seconds),
      ratios,
      least: 0.75,
    }
  }
}
