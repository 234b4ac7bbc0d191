// Which checkpoint a finished stage hands on.
import { isDeepStrictEqual } from 'node:util'
import { readCheckpoint, resultStepOf, saveCheckpoint } from '../runs/checkpoints.ts'
import { checkpointEntry, listCheckpoints } from '../runs/run-folder.ts'
import type { Session } from '../runs/session/session.ts'
import { readStageDecoding } from '../runs/stage-decoding.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import type { CheckpointState } from '../schema/run/checkpoint.ts'
import { finishStage } from './held-out-errors.ts'

/** Whether a stage began with the very model that the stage before handed on. */
function continuesModel({ job, folder }: Session, index: number): boolean {
  const [before, own] = [index - 1, index].map((at) => {
    const { model, inputs, outputs } = readStageSetup(folder, job.stages[at].name)
    return { model, inputs, outputs }
  })
  return isDeepStrictEqual(before, own)
}

/** The error rates before and after, in percent, if the stage has made its model worse and is to be undone for that. */
function harmDone(session: Session, index: number): { before: number; after: number } | undefined {
  const { job, folder } = session
  if (index === 0 || !job.stages[index].revertIfWorse) return undefined
  const [before, after] = [index - 1, index].map(
    (at) => readStageDecoding(folder, job.stages[at].name)?.errorRate.wer,
  )
  if (before === undefined || after === undefined || after <= before) return undefined
  return continuesModel(session, index) ? { before, after } : undefined
}

/**
 * Tunes the decoder for a stage that has finished in `state`, and returns the step of the stage's result. Only the
 * process that writes the run calls this, again if it was cut short.
 */
export async function settleResult(session: Session, state: CheckpointState): Promise<number> {
  const { job, folder, sink } = session
  const { stage: index, progress } = state
  await finishStage(session, index, resultStepOf(state))
  const harm = progress.best?.epoch === 0 ? undefined : harmDone(session, index)
  const first = listCheckpoints(folder).find(({ stage }) => stage === index)
  if (!harm || !first) return resultStepOf(state)

  sink.note(
    `Stage "${job.stages[index].name}" raised dev's word errors from ${harm.before.toFixed(2)}% to ${harm.after.toFixed(2)}%, ` +
      'so it hands on the weights that it began with. Set its revertIfWorse to false to keep the trained ones.',
  )
  // The stage's last checkpoint is where everyone looks up its result.
  const last = readCheckpoint(checkpointEntry(folder, index, state.step).file)
  last.state.progress.best = { epoch: 0, step: first.step, score: -harm.before }
  saveCheckpoint(folder, last, job.checkpoints.keep)
  await finishStage(session, index, first.step)
  return first.step
}
