import { readCheckpoint, type Tensors } from '../runs/checkpoints.ts'
import { checkpointEntry, readJob } from '../runs/run-folder.ts'
import { onFirstRank, type Session } from '../runs/session/session.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import type { CheckpointState } from '../schema/run/checkpoint.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import type { OpenStage } from '../stages/open-stage.ts'
import { findCheckpoint } from '../stages/trained-model.ts'

/** The weights that a stage starts from: the result of the stage before or, for the first, the job's `startFrom`. */
function inheritedWeights(
  { job, folder }: Session,
  { stage, results }: CheckpointState,
  setup: StageSetup,
): Tensors | undefined {
  const run = stage > 0 ? folder : job.startFrom?.run
  if (run === undefined) return undefined
  const { state, tensors } =
    stage > 0
      ? readCheckpoint(checkpointEntry(run, stage - 1, results[stage - 1]).file)
      : findCheckpoint(run, job.startFrom ?? {})
  const { outputs } = readStageSetup(run, readJob(run).stages[state.stage].name)
  // An output layer over other classes is of no use, even if there are as many.
  const changed = setup.outputs.filter(
    ({ name, classNames }) =>
      outputs.find((output) => output.name === name)?.classNames.join() !== classNames.join(),
  )
  return new Map(
    [...tensors].filter(([tensor]) => !changed.some(({ name }) => tensor.startsWith(`output.${name}.`))),
  )
}

/** Gives a stage that has not begun what it inherits, and the statistics of any input that is new. */
export async function setFirstWeights(
  session: Session,
  state: CheckpointState,
  { setup, network, corpus }: OpenStage,
): Promise<void> {
  // Another machine may not yet see a checkpoint that the first has just written.
  const inherited = await onFirstRank(session, () => inheritedWeights(session, state, setup))
  const fresh = network.load(inherited ?? new Map())
  network.normalizeFor(corpus, (mean) => fresh.includes(mean))
  if (inherited && fresh.length > 0) {
    const some = fresh.slice(0, 4).join(', ') + (fresh.length > 4 ? ` and ${fresh.length - 4} more` : '')
    session.sink.note(
      `Stage "${session.job.stages[state.stage].name}" starts these weights afresh, as the model before has none like them: ${some}.`,
    )
  }
}
