// A whole training job, against PyTorch on the same weights and minibatches.
import path from 'node:path'
import { firstCheckpoint, train } from './jobs.js'
import { agreement, alternate, framesPerSecond } from './measure.js'
import { runTorch, writeMinibatches } from '../peers/torch.js'

export async function againstTorch({ scratch, rounds }, job, firstTimed) {
  const minibatches = path.join(scratch, 'minibatches.safetensors')
  const run = path.join(scratch, job.name)
  let isWritten = false
  const { first, second, ratios } = await alternate(
    rounds,
    () => train(scratch, job, firstTimed),
    async () => {
      if (!isWritten) await writeMinibatches(run, minibatches)
      isWritten = true
      const { rate } = job.stages[0].optimizer
      const result = runTorch(job.threads, job.model.kind, firstCheckpoint(run), minibatches, rate)
      const timed = result.epochs.slice(firstTimed - 1)
      return { ...result, seconds: timed.reduce((sum, { seconds }) => sum + seconds, 0) }
    },
  )
  const objectives = ({ epochs }) => epochs.map(({ objective }) => objective)
  return {
    ours: framesPerSecond(first.frames, first.seconds),
    other: `${second.peer}: ${framesPerSecond(first.frames, second.seconds)}`,
    ratios,
    agreements: [agreement('objective', objectives(first), objectives(second), 1e-3)],
  }
}
