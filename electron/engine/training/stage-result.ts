// Which checkpoint a finished stage hands on.
import { isDeepStrictEqual } from 'node:util'
import { readCheckpoint, resultStepOf, saveCheckpoint } from '../runs/checkpoints.ts'
import { checkpointEntry, listCheckpoints } from '../runs/run-folder.ts'
import type { Session } from '../runs/session/session.ts'
import { readStageDecoding, writeStageDecoding } from '../runs/stage-decoding.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import type { StageDecoding } from '../schema/job/search.ts'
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

/** The figures of the stage before, if this one has made its model worse and is to be undone for that. */
function figuresToRestore(
  session: Session,
  { stage: index, progress }: CheckpointState,
): StageDecoding | undefined {
  const { job, folder, sink } = session
  const { name, revertIfWorse } = job.stages[index]
  if (index === 0 || !revertIfWorse) return undefined
  const [before, after] = [index - 1, index].map((at) => readStageDecoding(folder, job.stages[at].name))
  if (progress.best?.epoch === 0) return before
  if (!before || !after || after.errorRate.wer <= before.errorRate.wer || !continuesModel(session, index))
    return undefined
  const [from, to] = [before, after].map(({ errorRate }) => errorRate.wer.toFixed(2))
  sink.warn(
    `Stage "${name}" raised dev's word errors from ${from}% to ${to}%, so it hands on the model that it began with. ` +
      'Set its revertIfWorse to false to keep the trained one.',
  )
  return before
}

/**
 * Tunes the decoder for a stage that has finished in `state`, and returns the step of the stage's result. Only the
 * process that writes the run calls this, again if it was cut short.
 */
export async function settleResult(session: Session, state: CheckpointState): Promise<number> {
  const { job, folder } = session
  const { stage: index, progress } = state
  if (progress.best?.epoch !== 0) await finishStage(session, index, resultStepOf(state))
  const restored = figuresToRestore(session, state)
  const first = listCheckpoints(folder).find(({ stage }) => stage === index)
  if (!restored || !first) return resultStepOf(state)

  // The stage's last checkpoint is where everyone looks up its result.
  const last = readCheckpoint(checkpointEntry(folder, index, state.step).file)
  last.state.progress.best = { epoch: 0, step: first.step, score: -restored.errorRate.wer }
  saveCheckpoint(folder, last, job.checkpoints.keep)
  const change = { difference: 0, interval: [0, 0] as [number, number] }
  writeStageDecoding(folder, job.stages[index].name, { ...restored, step: first.step, change })
  return first.step
}
