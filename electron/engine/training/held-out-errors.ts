// Word errors on held-out data: after each epoch, and with tuned weights after each stage.
import { readStageDecoding, writeStageDecoding } from '../runs/stage-decoding.ts'
import { readStageSetup } from '../runs/stage-setup.ts'
import type { DecodingWeights, StageDecoding, UtteranceErrors } from '../schema/job/search.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import {
  compareErrorRates,
  describeDifference,
  describeErrorRate,
  errorRate,
  sumErrors,
} from '../recognition/error-rate.ts'
import { tuneWeights } from '../recognition/decoding/tuning.ts'
import type { Network } from '../acoustic/network.ts'
import { beginActivity, type Session } from '../runs/session/session.ts'
import { openTrainedModel } from '../stages/trained-model.ts'
import { openTranscripts, type Transcripts } from '../corpus/transcripts.ts'
import type { Heard } from '../acoustic/acoustic-model.ts'
import type { NetworkModel } from '../acoustic/network-model.ts'
import { Recognizer } from '../recognition/recognizer.ts'
import type { SpeechModel } from '../recognition/speech-model.ts'
import { canRecognize, type RunStage, stageModelOf } from '../stages/models/stage-model.ts'

/** Tuning holds scores in memory, and takes the utterances that fit in this many values. */
const mostTuningScores = 2 ** 27
/** About how many settings tuning tries, for its progress. */
const usualTrials = 20

/** Takes the share done. It throws when the job is stopped. */
type Progress = (share: number) => void

class HeldOutSet {
  readonly recognizer: Recognizer
  private readonly transcripts: Transcripts

  constructor(
    private readonly model: SpeechModel<NetworkModel>,
    private readonly setup: StageSetup,
    threads: number,
  ) {
    this.recognizer = new Recognizer(model, { threads })
    this.transcripts = openTranscripts(setup.corpus, 'dev')
  }

  batches(onProgress?: (share: number) => void): AsyncGenerator<Heard[], void> {
    const { corpus } = this.setup
    const extraInputs = corpus.extraInputs?.map((input) => ({
      ...input,
      features: input.devFeatures ?? input.features,
    }))
    const heldOut = { ...corpus, features: corpus.devFeatures, extraInputs }
    return this.model.acoustic.hearFeatures(heldOut, { onProgress })
  }

  errorsIn(utterances: readonly Heard[], weights: DecodingWeights): UtteranceErrors[] {
    return this.recognizer.recognize(utterances, weights).flatMap((hypothesis, index) => {
      const { key } = utterances[index]
      const reference = this.transcripts.wordsOf(key)
      return reference ? this.recognizer.errorsOf(key, reference, hypothesis) : []
    })
  }

  async errors(weights: DecodingWeights, onProgress: Progress): Promise<UtteranceErrors[]> {
    const errors: UtteranceErrors[] = []
    for await (const batch of this.batches(onProgress)) errors.push(...this.errorsIn(batch, weights))
    return errors
  }

  async tune(onProgress: (share: number) => void): Promise<DecodingWeights> {
    const { defaultWeights, isGreedy } = this.recognizer
    if (isGreedy) return defaultWeights
    const batches: Heard[][] = []
    let held = 0
    for await (const batch of this.batches(() => onProgress(0))) {
      batches.push(batch)
      held += batch.reduce((sum, { logits }) => sum + logits.data.length, 0)
      if (held > mostTuningScores) break
    }
    let trials = 0
    return tuneWeights(defaultWeights, this.model.decoding, (weights) => {
      onProgress(1 - Math.exp(-trials++ / usualTrials))
      return sumErrors(batches.flatMap((batch) => this.errorsIn(batch, weights))).errors
    })
  }
}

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
): ErrorRateMeter | undefined {
  const { folder, job, device } = session
  const stage = { folder, job, stage: job.stages[stageIndex], setup }
  if (!hasHeldOutWords(stage)) return undefined
  let measure: ((onProgress: Progress) => Promise<number | undefined>) | undefined
  return (network, priors, onProgress) =>
    (measure ??= meterOn(
      session,
      new HeldOutSet(stageModelOf(stage, network, priors), setup, device.threads),
    ))(onProgress)
}

function meterOn(
  session: Session,
  heldOut: HeldOutSet,
): (onProgress: Progress) => Promise<number | undefined> {
  const { recognizer } = heldOut
  const unspelt = recognizer.isGreedy ? [] : recognizer.decoder.unspelt
  if (unspelt.length > 0) {
    session.sink.note(
      `Words of the language model that cannot be spelt, and are never recognised: ${unspelt.length}, such as ${unspelt.slice(0, 5).join(', ')}.`,
    )
  }
  return async (onProgress) => {
    const errors = await heldOut.errors(recognizer.defaultWeights, onProgress)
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
    const heldOut = new HeldOutSet(model, setup, device.threads)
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
    sink.note(describe(name, decoding))
  } finally {
    model.acoustic.dispose()
  }
}
