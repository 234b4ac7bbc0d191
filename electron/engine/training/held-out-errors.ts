// Word errors on held-out data: after each epoch, and with tuned weights after each stage.
import type { Network } from '../acoustic/network.ts'
import {
  compareErrorRates,
  describeDifference,
  describeErrorRate,
  errorRate,
  notesOnFailures,
  sumErrors,
} from '../recognition/error-rate.ts'
import { beginActivity, type Session } from '../runs/session/session.ts'
import { readStageDecoding, writeStageDecoding } from '../runs/stage-decoding.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import type { StageDecoding } from '../schema/job/search.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import { canRecognize, type RunStage, stageModelOf } from '../stages/models/stage-model.ts'
import { openTrainedModel } from '../stages/trained-model.ts'
import { HeldOutWords, type Progress } from './held-out-words.ts'

/** After an epoch, so much held-out speech is decoded: a share of the training set, within limits in seconds. */
const epochSample = { share: 0.03, least: 6 * 60, most: 30 * 60 }

function hasHeldOutWords(stage: RunStage): boolean {
  return Boolean(stage.setup.corpus.devFeatures) && canRecognize(stage)
}

/** Gives the error rate, in percent, of the network and its priors as they are now. */
export type ErrorRateMeter = (
  network: Network,
  priors: Float64Array,
  onProgress: Progress,
) => Promise<number | undefined>

/** Undefined if the stage has no held-out data to decode. Only the process that writes the run calls this. */
export function errorRateMeterOf(
  session: Session,
  stageIndex: number,
  setup: StageSetup,
  trainingFrames: number,
): ErrorRateMeter | undefined {
  const { folder, job, device, sink } = session
  const stage = { folder, job, stage: job.stages[stageIndex], setup }
  if (!hasHeldOutWords(stage)) return undefined
  let heldOut: HeldOutWords | undefined
  return async (network, priors, onProgress) => {
    if (!heldOut) {
      heldOut = new HeldOutWords(stageModelOf(stage, network, priors), setup, device.threads)
      for (const note of heldOut.recognizer.notesOnWords()) sink.note(note)
    }
    const { share, least, most } = epochSample
    const frames = Math.min(Math.max(share * trainingFrames, heldOut.framesIn(least)), heldOut.framesIn(most))
    const errors = await heldOut.sampleErrors(frames, onProgress)
    return errors.length > 0 ? sumErrors(errors).wer : undefined
  }
}

function describe(stage: string, { errorRate: rate, change }: StageDecoding): string {
  const against = change ? ` Against the stage before: ${describeDifference(change)}.` : ''
  return `Stage "${stage}", tuned on dev: ${describeErrorRate(rate)}.${against}`
}

/** Tunes the decoding weights of a stage that has finished at checkpoint `step`, and stores its held-out errors. */
export async function finishStage(session: Session, stageIndex: number, step: number): Promise<void> {
  const { job, folder, device, sink, trustModule } = session
  const { name } = job.stages[stageIndex]
  if (readStageDecoding(folder, name)?.step === step) return
  const setup = readStageSetup(folder, name)
  if (!hasHeldOutWords({ folder, job, stage: job.stages[stageIndex], setup })) return
  const onProgress = beginActivity(session, 'Tuning the decoder')
  const model = await openTrainedModel(folder, device, { stage: name, step, trustModule })
  try {
    const heldOut = new HeldOutWords(model, setup, device.threads)
    const weights = await heldOut.tune(onProgress)
    const utterances = await heldOut.errors(weights, beginActivity(session, 'Decoding held-out data'))
    if (utterances.length === 0) return
    const before =
      stageIndex > 0 ? readStageDecoding(folder, job.stages[stageIndex - 1].name)?.utterances : undefined
    const isPaired =
      before?.length === utterances.length && before.every(({ key }, index) => key === utterances[index].key)
    const change = isPaired ? compareErrorRates(utterances, before) : undefined
    const decoding = { step, weights, errorRate: errorRate(utterances), change, utterances }
    writeStageDecoding(folder, name, decoding)
    for (const note of [describe(name, decoding), ...notesOnFailures(utterances)]) sink.note(note)
  } finally {
    model.acoustic.dispose()
  }
}
