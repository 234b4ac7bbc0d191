// A criterion on random logits, called as a job's graph calls it: best paths and outcomes are part of the work.
import { Arena } from '../../../dist/electron/engine/backend/arena.js'
import { ctcCriterion } from '../../../dist/electron/engine/criteria/ctc/operation.js'
import { randomFrom } from '../../../dist/electron/engine/backend/random.js'

/** `run` computes the loss and fills `gradient`. All utterances have `frames` frames. */
export function criterionWork(device, criterion, utterances, { frames, classes }) {
  const below = randomFrom(1)
  const rows = utterances.length * frames
  const values = new Float32Array(rows * classes).map(() => below(2 ** 20) / 2 ** 18 - 2)
  const arena = new Arena(device)
  const sequences = utterances.map((_, id) => ({ id, channel: id, begin: 0, end: frames }))
  const pass = {
    kernels: device.kernels,
    logits: device.tensorOf(values, rows, classes),
    gradient: device.zeros(rows, classes, 'float32'),
    layout: { channels: utterances.length, steps: frames, sequences },
    scratch: (rows, cols) => arena.tensor(rows, cols, 'float32'),
  }
  const run = () => {
    arena.reset()
    return criterion.compute(pass, { utterances }).loss
  }
  return { values, utterances, gradient: pass.gradient, run }
}

export function ctcWork(device, { batch, frames, classes, labels }) {
  const below = randomFrom(2)
  const utterances = Array.from({ length: batch }, () => ({
    target: { labels: Int32Array.from({ length: labels }, () => below(classes - 1)) },
  }))
  return criterionWork(device, ctcCriterion(), utterances, { frames, classes })
}
