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
import { type AcousticModel, canRecognize, Recognizer } from '../recognition/recognizer.ts'
import { type ScoredUtterance, scoreInBatches } from '../acoustic/scoring.ts'
import { openTranscripts, type Transcripts } from '../corpus/transcripts.ts'

/** Tuning holds scores in memory, and takes the utterances that fit in this many values. */
const mostTuningScores = 2 ** 27
/** About how many settings tuning tries, for its progress. */
const usualTrials = 20

class HeldOutSet {
  readonly recognizer: Recognizer
  private readonly transcripts: Transcripts

  constructor(
    private readonly session: Session,
    stageIndex: number,
    private readonly setup: StageSetup,
  ) {
    const { job, device } = session
    this.recognizer = new Recognizer(job, job.stages[stageIndex], setup, { threads: device.threads })
    this.transcripts = openTranscripts(setup.corpus.devTranscripts ?? setup.corpus.transcripts)
  }

  batches(network: Network, onProgress?: (share: number) => void): AsyncGenerator<ScoredUtterance[], void> {
    const { corpus } = this.setup
    const extraInputs = corpus.extraInputs?.map((input) => ({
      ...input,
      features: input.devFeatures ?? input.features,
    }))
    const heldOut = { ...corpus, features: corpus.devFeatures, extraInputs }
    return scoreInBatches({ network, corpus: heldOut, reader: this.session.job.reader, onProgress })
  }

  errorsIn(
    utterances: readonly ScoredUtterance[],
    model: AcousticModel,
    weights: DecodingWeights,
  ): UtteranceErrors[] {
    return this.recognizer.recognize(utterances, model, weights).flatMap((hypothesis, index) => {
      const { key } = utterances[index]
      const reference = this.transcripts.wordsOf(key)
      return reference ? this.recognizer.errorsOf(key, reference, hypothesis) : []
    })
  }

  async errors(model: AcousticModel, weights: DecodingWeights): Promise<UtteranceErrors[]> {
    const errors: UtteranceErrors[] = []
    for await (const batch of this.batches(model.network))
      errors.push(...this.errorsIn(batch, model, weights))
    return errors
  }

  async tune(model: AcousticModel, onProgress: (share: number) => void): Promise<DecodingWeights> {
    const { defaultWeights, isGreedy } = this.recognizer
    if (isGreedy) return defaultWeights
    const batches: ScoredUtterance[][] = []
    let held = 0
    for await (const batch of this.batches(model.network, () => onProgress(0))) {
      batches.push(batch)
      held += batch.reduce((sum, { logits }) => sum + logits.data.length, 0)
      if (held > mostTuningScores) break
    }
    let trials = 0
    return tuneWeights(defaultWeights, this.session.job.decoding, (weights) => {
      onProgress(1 - Math.exp(-trials++ / usualTrials))
      return sumErrors(batches.flatMap((batch) => this.errorsIn(batch, model, weights))).errors
    })
  }
}

function heldOutSetOf(session: Session, stageIndex: number, setup: StageSetup): HeldOutSet | undefined {
  const { job } = session
  const hasData = setup.corpus.devFeatures && canRecognize(job, job.stages[stageIndex], setup)
  return hasData ? new HeldOutSet(session, stageIndex, setup) : undefined
}

/** Gives the error rate, in percent, of the weights as they are now. `priors` are probabilities. */
export type ErrorRateMeter = (network: Network, priors: Float64Array) => Promise<number | undefined>

/** Undefined if the stage has no held-out data to decode. Only the process that writes the run calls this. */
export function errorRateMeterOf(
  session: Session,
  stageIndex: number,
  setup: StageSetup,
): ErrorRateMeter | undefined {
  const heldOut = heldOutSetOf(session, stageIndex, setup)
  if (!heldOut) return undefined
  const { recognizer } = heldOut
  // Reads the language model now, so that a fault in it shows before the first epoch and not after.
  const unspelt = recognizer.isGreedy ? [] : recognizer.decoder.unspelt
  if (unspelt.length > 0) {
    session.sink.note(
      `Words of the language model that cannot be spelt, and are never recognised: ${unspelt.length}, such as ${unspelt.slice(0, 5).join(', ')}.`,
    )
  }
  return async (network, priors) => {
    const errors = await heldOut.errors({ network, priors }, recognizer.defaultWeights)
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
  const heldOut = heldOutSetOf(session, stageIndex, readStageSetup(folder, name))
  if (!heldOut) return
  const onProgress = beginActivity(session, 'Tuning the decoder')
  const model = await openTrainedModel(folder, device, { stage: name, step, trustModule })
  try {
    const weights = await heldOut.tune(model, onProgress)
    const utterances = await heldOut.errors(model, weights)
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
    model.network.dispose()
  }
}
