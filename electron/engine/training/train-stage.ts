// Prepares one stage of a job, opens it, and trains it.
import fs from 'node:fs'
import { openReader } from '../batching/open-reader.ts'
import type { Corpus } from '../corpus/corpus.ts'
import { whyTooFewAreLeft } from '../corpus/skipped-share.ts'
import { definitionOf } from '../criteria/table.ts'
import { quoted } from '../formats/io/text.ts'
import type { Tensors } from '../runs/checkpoints.ts'
import { howToGoOn, recordInputs } from '../runs/inputs/input-ledger.ts'
import { stageFolder } from '../runs/run-folder.ts'
import { beginActivity, onFirstRank, type Session } from '../runs/session/session.ts'
import { readStageSetup, writeStageSetup } from '../runs/stage-setup.ts'
import { InputError } from '../schema/errors.ts'
import type { CheckpointState } from '../schema/run/checkpoint.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import { requireTrainable } from '../stages/model-fit.ts'
import { type OpenStage, openStage } from '../stages/open-stage.ts'
import { type PreparedStage, prepareStage } from '../stages/prepare-stage.ts'
import { agreeOnCorpus } from './corpus-agreement.ts'
import { setFirstWeights } from './first-weights.ts'
import { HeldOutScorer } from './held-out.ts'
import { Learner } from './learner.ts'
import { StageTrainer } from './stage-trainer.ts'

type Cleanups = (() => void | Promise<void>)[]

/** A run of the first release has no fingerprints, and this is then all that stands between it and other classes. */
function requireSameClasses(folder: string, { outputs }: StageSetup, { labelStreams }: Corpus): void {
  for (const [stream, { classNames }] of labelStreams.entries()) {
    const before = outputs[stream].classNames
    const longer = before.length > classNames.length ? before : classNames
    const at = longer.findIndex((_, id) => before[id] !== classNames[id])
    if (at < 0) continue
    throw new InputError(
      `The run’s classes have changed: class ${at} was ${quoted(before[at] ?? '')}, and is ${quoted(classNames[at] ?? '')}. ${howToGoOn(folder)}`,
    )
  }
}

/** `stored` is the setup of a stage that has begun. */
function openForTraining(
  session: Session,
  index: number,
  { corpus: keys, preparedFeatures, leftOut }: PreparedStage,
  stored: StageSetup | undefined,
): Promise<OpenStage> {
  const { job, folder, device, trustModule } = session
  const { name, criterion } = job.stages[index]
  const definition = definitionOf(criterion)
  const onCorpus = async (corpus: Corpus, unreadable: readonly string[]): Promise<void> => {
    if (stored && !definition.outputs) requireSameClasses(folder, stored, corpus)
    const refusal = unreadable.at(0) ?? whyTooFewAreLeft(corpus, leftOut)
    if (refusal) throw new InputError(refusal)
    if (stored || !definition.prepare) return
    await onFirstRank(session, () => {
      const stage = { corpus, folder: stageFolder(folder, name) }
      fs.mkdirSync(stage.folder, { recursive: true })
      definition.prepare?.(criterion, stage, beginActivity(session, 'Preparing the criterion'))
    })
  }
  beginActivity(session, 'Reading the corpus')
  const data = { ...stored, corpus: keys, preparedFeatures }
  return openStage({ job, index, data, device, folder, trustModule, onCorpus })
}

async function assembleAndTrain(
  session: Session,
  state: CheckpointState,
  saved: Tensors | undefined,
  cleanups: Cleanups,
): Promise<void> {
  const { job, folder, device, sink } = session
  const { name } = job.stages[state.stage]
  sink.update({ stage: name, epoch: state.progress.epoch, step: state.step })
  const prepared = await onFirstRank(session, () => prepareStage(session, state.stage))
  const stored = saved && (await onFirstRank(session, () => readStageSetup(folder, name)))
  const stage = await openForTraining(session, state.stage, prepared, stored)
  cleanups.push(() => stage.close())
  const { config, corpus, setup } = stage
  requireTrainable(stage.model, config)
  state.progress.reading = agreeOnCorpus(session, config, corpus, state.progress)
  for (const note of corpus.notes) sink.note(note)
  const reader = openReader(corpus, { pin: (buffer) => device.pin(buffer) })
  cleanups.push(() => reader.close())

  if (!saved) await setFirstWeights(session, state, stage)
  const learner = new Learner(stage, session.group, saved)
  cleanups.push(() => learner.dispose())
  const heldOut = new HeldOutScorer(session, state.stage, stage, learner)
  cleanups.push(() => heldOut.close())
  await onFirstRank(session, () => {
    writeStageSetup(folder, name, setup)
    recordInputs(session, state.stage)
  })
  const scoreHeldOut = (await heldOut.hasData()) ? () => heldOut.score() : undefined
  const work = { corpus, reader, learner, leftOut: prepared.leftOut, scoreHeldOut }
  await new StageTrainer(session, work, state).train()
}

/** Trains the stage that `state` is in, from `saved` if it has begun. `state` is updated in place. */
export async function trainStage(session: Session, state: CheckpointState, saved?: Tensors): Promise<void> {
  const cleanups: Cleanups = []
  try {
    await assembleAndTrain(session, state, saved, cleanups)
  } finally {
    for (const cleanUp of cleanups.toReversed()) await cleanUp()
  }
}
