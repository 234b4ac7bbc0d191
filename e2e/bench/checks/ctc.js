import path from 'node:path'
import { openDevice, readNpyMatrix, writeSafetensors } from '../../../dist/electron/engine/index.js'
import { ctcWork } from '../harness/criteria.js'
import { agreement, alternate, milliseconds, secondsOf } from '../harness/measure.js'
import { runTorch } from '../peers/torch.js'

const threads = 2
const sizes = [
  { batch: 32, frames: 500, classes: 32, labels: 150, least: 10 },
  { batch: 32, frames: 400, classes: 500, labels: 80, least: 8 },
  { batch: 16, frames: 150, classes: 5000, labels: 20, least: 4 },
]

export default async function* ctc({ scratch, rounds }) {
  const [input, gradient] = ['ctc.safetensors', 'gradient.npy'].map((name) => path.join(scratch, name))
  for (const size of sizes) {
    const { batch, frames, classes, labels, least } = size
    const device = openDevice({ device: 'cpu', threads })
    const work = ctcWork(device, size)
    const targets = Float32Array.from(work.utterances.flatMap(({ target }) => [...target.labels]))
    const tensors = new Map([
      ['logits', { shape: [frames, batch, classes], data: work.values }],
      ['targets', { shape: [targets.length], data: targets }],
    ])
    writeSafetensors(input, { tensors, metadata: {} })
    const { first, second, ratios } = await alternate(
      rounds,
      () => ({ seconds: secondsOf(work.run) }),
      () => runTorch(threads, 'ctc', input, gradient),
    )
    yield {
      work: `CTC, ${batch} x ${frames} frames, ${classes} classes, ${labels} labels, ${threads} threads`,
      ours: milliseconds(first.seconds),
      other: `${second.peer}: ${milliseconds(second.seconds)}`,
      ratios,
      least,
      agreements: [
        agreement('loss', [work.run()], [second.loss], 1e-5),
        // PyTorch sums log probabilities in the thousands as float32, which leaves it three digits.
        agreement('gradient', work.gradient.read(), readNpyMatrix(gradient).data, 3e-3),
      ],
    }
    device.close()
  }
}
