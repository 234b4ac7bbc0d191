// Gathers what one stage needs, and trains it.
import { type Corpus, openCorpus } from '../corpus/corpus.ts'
import { openReader } from '../batching/open-reader.ts'
import { heldOutRequest } from '../corpus/requests.ts'
import { corpusRequestOf } from '../criteria/stage-criterion.ts'
import { readCheckpoint, type Tensors } from '../runs/checkpoints.ts'
import { checkpointEntry, readJob } from '../runs/run-folder.ts'
import { readStageSetup, writeStageSetup } from '../runs/stage-setup.ts'
import type { CheckpointState } from '../schema/run/checkpoint.ts'
import { InputError } from '../schema/errors.ts'
import type { Model } from '../networks/model.ts'
import { outputSubsampling } from '../schema/job/model.ts'
import type { EpochRecord } from '../schema/run/run.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import { agreeOnCorpus } from '../training/corpus-agreement.ts'
import { heldOutObjective } from '../training/held-out.ts'
import { Learner } from '../training/learner.ts'
import { Network } from '../acoustic/network.ts'
import { beginActivity, onFirstRank, type Session } from '../runs/session/session.ts'
import { StageTrainer } from '../training/stage-trainer.ts'
import { findCheckpoint } from '../stages/trained-model.ts'
import { errorRateMeterOf, type PreparedStage, prepareStage } from '../stages/prepare-stage.ts'

type Cleanups = (() => void | Promise<void>)[]

function setupOf({ job }: Session, stage: StageConfig, prepared: PreparedStage, corpus: Corpus): StageSetup {
  return {
    corpus: prepared.corpus,
    model: stage.model ?? job.model,
    inputs: corpus.inputs.map(({ name, dim, context }) => ({ name, dim, context })),
    outputs: corpus.labelStreams.map(({ name, count, targets, classNames, ctc }) => ({
      name,
      classes: targets?.cols ?? count,
      classNames,
      ...ctc,
    })),
    preparedFeatures: prepared.preparedFeatures,
  }
}

function checkMinibatchSuits(model: Model, { name, minibatch }: StageConfig): void {
  const refuse = (problem: string): never => {
    throw new InputError(`Stage "${name}" ${problem}. Use the minibatch mode "utterances".`)
  }
  if (minibatch.mode === 'frames' && model.needsNeighbours)
    refuse('shuffles frames, but its model needs their neighbours')
  if (minibatch.mode === 'truncated' && model.needsWholeUtterances)
    refuse('truncates utterances, but its model looks ahead or subsamples')
}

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

async function initialize(
  session: Session,
  state: CheckpointState,
  setup: StageSetup,
  network: Network,
  corpus: Corpus,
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

function heldOutScorer(
  session: Session,
  stageIndex: number,
  setup: StageSetup,
  corpus: Corpus,
  learner: Learner,
  cleanups: Cleanups,
): () => Promise<EpochRecord['dev']> {
  const isFirst = session.group.rank === 0
  const request = isFirst ? heldOutRequest(corpus) : null
  // Without lattices of its own the held-out set could give only cross entropy, which is not what is being trained.
  const heldOut = request?.needs === corpus.request.needs ? openCorpus(request) : undefined
  cleanups.push(() => heldOut?.close())
  if (heldOut?.skipped.length) {
    const [{ key, reason }] = heldOut.skipped
    session.sink.note(
      `Held-out utterances left out of the objective: ${heldOut.skipped.length}, such as "${key}": ${reason}.`,
    )
  }
  const meter = isFirst ? errorRateMeterOf(session, stageIndex, setup) : undefined
  return () =>
    onFirstRank(session, async () => {
      if (!heldOut && !meter) return undefined
      // It ignores a stop, which would lose the epoch whose checkpoint follows.
      const onProgress = (activityProgress: number): void =>
        session.sink.update({ activity: 'Scoring held-out data', activityProgress })
      const objective = heldOut && (await heldOutObjective(learner, heldOut, onProgress))
      return { objective, errorRate: await meter?.(learner.network, learner.priors.probabilities) }
    })
}

async function assembleAndTrain(
  session: Session,
  state: CheckpointState,
  saved: Tensors | undefined,
  cleanups: Cleanups,
): Promise<number> {
  const { job, device, sink, trustModule } = session
  const stage = job.stages[state.stage]
  sink.update({ stage: stage.name, epoch: state.progress.epoch, step: state.step })
  const prepared = await onFirstRank(session, () => prepareStage(session, state.stage))

  beginActivity(session, 'Reading the corpus')
  const open = (subsampling: number): Corpus => {
    const opened = openCorpus(
      corpusRequestOf({ corpus: prepared.corpus, reader: job.reader }, stage, subsampling),
    )
    cleanups.push(() => opened.close())
    return opened
  }
  let corpus = open(outputSubsampling(stage.model ?? job.model))
  const setup = setupOf(session, stage, prepared, corpus)
  const network = await Network.build(device, setup, {
    precision: job.precision,
    seed: job.seed,
    trustModule,
  })
  cleanups.push(() => network.dispose())
  // A module's subsampling is known only once it is built, and building takes the corpus's sizes.
  if (network.model.subsampling !== corpus.request.subsampling) corpus = open(network.model.subsampling)
  checkMinibatchSuits(network.model, stage)
  state.progress.reading = agreeOnCorpus(session, stage, corpus, state.progress)
  for (const note of corpus.notes) sink.note(note)
  const reader = openReader(corpus, { pin: (buffer) => device.pin(buffer) })
  cleanups.push(() => reader.close())

  if (!saved) await initialize(session, state, setup, network, corpus)
  const learner = new Learner(network, stage, corpus, session.group, saved)
  cleanups.push(() => learner.dispose())
  if (session.group.rank === 0) writeStageSetup(session.folder, stage.name, setup)
  const scoreHeldOut = heldOutScorer(session, state.stage, setup, corpus, learner, cleanups)
  return new StageTrainer(
    session,
    { corpus, reader, learner, leftOut: prepared.leftOut, scoreHeldOut },
    state,
  ).train()
}

/** Trains the stage that `state` is in, from `saved` if it has begun. Returns the step of its result. */
export async function runStage(session: Session, state: CheckpointState, saved?: Tensors): Promise<number> {
  const cleanups: Cleanups = []
  try {
    return await assembleAndTrain(session, state, saved, cleanups)
  } finally {
    for (const cleanUp of cleanups.toReversed()) await cleanUp()
  }
}
