import type { Device } from '../../../engine/backend/device.ts'
import type { CtcBatch } from '../../../engine/backend/sequence-kernels.ts'
import { randomFrom } from '../../../engine/backend/random.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { formatCount } from '../../../engine/schema/quantities.ts'
import { withDevice } from '../../device.ts'
import { type AddCommand, addComputeCommand, type ComputeOptions, integerFrom } from '../../options.ts'
import { printResult } from '../../output.ts'

interface CtcSize {
  readonly batch: number
  readonly frames: number
  readonly classes: number
  readonly labels: number
}

const mostLogits = 2 ** 30
const warmUpRuns = 2
const leastRuns = 7
const leastMilliseconds = 500

/** Class 0 is the blank. A label repeats only while there are frames to spare, so every utterance has a path. */
function randomBatch(device: Device, { batch, frames, classes, labels }: CtcSize): CtcBatch {
  const below = randomFrom(1)
  const utterances = Array.from({ length: batch }, (_, firstRow) => {
    const target = new Int32Array(labels)
    for (let index = 0, spare = frames - labels; index < labels; index++) {
      target[index] = 1 + below(classes - 1)
      if (target[index] === target[index - 1] && spare-- <= 0)
        target[index] = 1 + (target[index] % (classes - 1))
    }
    return { firstRow, rowStep: batch, frames, labels: target, deadlines: null, bestStates: null }
  })
  const logits = new Float32Array(batch * frames * classes).map(() => below(2 ** 20) / 2 ** 18 - 2)
  return {
    logits: device.tensorOf(logits, batch * frames, classes),
    gradient: device.zeros(batch * frames, classes, 'float32'),
    logTotals: new Float64Array(batch),
    ...{ blank: 0, logPriors: null, utterances, posteriors: null },
  }
}

function checkSize({ batch, frames, classes, labels }: CtcSize): void {
  const neededFrames = classes === 2 ? 2 * labels - 1 : labels
  if (neededFrames > frames)
    throw new InputError(`${labels} labels need ${neededFrames} frames. Raise --frames or lower --labels.`)
  if (batch * frames * classes > mostLogits)
    throw new InputError(`That is more than ${mostLogits} logits. Lower --batch, --frames or --classes.`)
}

/** The kernel returns the losses, so each run has ended on the device before the clock is read. */
function sortedSecondsOf(run: () => void): number[] {
  for (let turn = 0; turn < warmUpRuns; turn++) run()
  const seconds: number[] = []
  for (
    const began = performance.now();
    seconds.length < leastRuns || performance.now() - began < leastMilliseconds;
  ) {
    const start = performance.now()
    run()
    seconds.push((performance.now() - start) / 1000)
  }
  return seconds.sort((a, b) => a - b)
}

async function benchCtc(options: CtcSize & ComputeOptions): Promise<void> {
  const { batch, frames, classes, labels } = options
  checkSize(options)
  await withDevice(options, (device) => {
    const work = randomBatch(device, options)
    const runs = sortedSecondsOf(() => device.kernels.ctc(work))
    const seconds = runs[runs.length >> 1]
    const loss = work.logTotals.reduce((sum, logTotal) => sum - logTotal, 0)
    const result = {
      seconds,
      runs: runs.length,
      loss,
      device: device.description,
      batch,
      frames,
      classes,
      labels,
    }
    const rate = formatCount((batch * frames) / seconds)
    printResult(
      options,
      result,
      () =>
        `${(seconds * 1000).toFixed(3)} ms a batch (median of ${runs.length}), ${rate} frames/s, on ${result.device}`,
    )
  })
}

export const addBenchCommand: AddCommand = (program) => {
  const bench = program.command('bench').description('time a kernel on this machine')
  addComputeCommand(bench, 'ctc', 'time log-softmax, CTC loss and gradient on random float32 logits')
    .option('--batch <count>', 'utterances', integerFrom(1), 32)
    .option('--frames <count>', 'frames in each', integerFrom(1), 500)
    .option('--classes <count>', 'classes, with the blank', integerFrom(2), 32)
    .option('--labels <count>', 'labels in each', integerFrom(0), 150)
    .action(benchCtc)
}
