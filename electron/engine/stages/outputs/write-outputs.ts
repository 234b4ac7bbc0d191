// Write mode: a trained model's outputs for a list of features, one matrix an utterance.
import { quoted } from '../../formats/io/text.ts'
import { type Corpus, openCorpus } from '../../corpus/corpus.ts'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'
import { InputError } from '../../schema/errors.ts'
import type { TrainedModel } from '../trained-model.ts'
import { type Destination, openDestination } from './destination.ts'
import { scaledLikelihoods } from '../../acoustic/priors.ts'

export const outputValues = ['outputs', 'log-likelihoods'] as const

export interface WriteRequest extends Destination {
  /** Features of the kind that the model was trained on, or for a model trained on recordings, a data folder. */
  readonly source: { readonly features: string; readonly prefix?: string } | { readonly data: string }
  /** The files of the model's further inputs, by name. */
  readonly inputs?: ReadonlyMap<string, string>
  /** The name of the model's output. Default: the first. */
  readonly output?: string
  /** `outputs` are before the softmax; `log-likelihoods` are those less the log priors. */
  readonly values: (typeof outputValues)[number]
}

export interface WriteResult {
  readonly stage: string
  readonly utterances: number
  /** At the model's output rate. */
  readonly frames: number
  readonly dim: number
  /** Lists what was written. */
  readonly list: string
  readonly skipped: readonly SkippedUtterance[]
  /** The keys whose matrices hold NaN or infinity. They are written all the same. */
  readonly notFinite: readonly string[]
}

export async function writeOutputs(trained: TrainedModel, request: WriteRequest): Promise<WriteResult> {
  const { source } = request
  if ('features' in source) {
    return writeFor(trained, request, { features: source.features, featurePrefix: source.prefix }, [])
  }
  const prepared = await trained.acoustic.prepare(source.data)
  return writeFor(trained, request, { features: prepared.features }, prepared.skipped)
}

function openInputs(
  { job, setup }: TrainedModel,
  main: CorpusConfig,
  files: ReadonlyMap<string, string> = new Map(),
): Corpus {
  const { extraInputs = [] } = setup.corpus
  const unknown = [...files.keys()].find((name) => !extraInputs.some((input) => input.name === name))
  if (unknown !== undefined)
    throw new InputError(`The model has no further input ${quoted(unknown)}. Leave it out.`)
  const withFiles = extraInputs.map((input) => {
    const features = files.get(input.name)
    if (features) return { ...input, features, featurePrefix: undefined }
    throw new InputError(
      `The model also takes the input ${quoted(input.name)}. Add --input ${input.name}=FILE.`,
    )
  })
  const reader = { ...job.reader, pageFolder: undefined, maxSkippedShare: 1 }
  const corpus = openCorpus({ corpus: { ...main, extraInputs: withFiles }, reader, needs: 'nothing' })
  corpus.inputs.forEach(({ name, dim, frameDim }, input) => {
    if (dim === setup.inputs[input].dim) return
    corpus.close()
    throw new InputError(
      `The model's input ${quoted(name)} takes ${setup.inputs[input].dim} values after context stacking, but these features of ${frameDim} give ${dim}. Use features made as in training.`,
    )
  })
  return corpus
}

/** The output's number, and what to subtract from each of its classes. */
function chooseOutput(
  { setup: { outputs }, acoustic }: TrainedModel,
  request: WriteRequest,
): { output: number; logPriors?: Float64Array } {
  const output = request.output === undefined ? 0 : outputs.findIndex(({ name }) => name === request.output)
  if (output < 0) {
    throw new InputError(
      `The model has no output ${quoted(request.output ?? '')}. Choose from: ${outputs.map(({ name }) => name).join(', ')}.`,
    )
  }
  if (request.values === 'outputs') return { output }
  const { logPriors, units } = acoustic
  // HMMs with no priors were trained on likelihoods.
  if (output === 0 && (logPriors ?? units.kind === 'hmm')) return { output, logPriors }
  throw new InputError(
    `The run keeps no priors for the output ${quoted(outputs[output].name)}. Write its plain outputs instead.`,
  )
}

async function writeFor(
  trained: TrainedModel,
  request: WriteRequest,
  main: CorpusConfig,
  leftOut: readonly SkippedUtterance[],
): Promise<WriteResult> {
  const { acoustic, setup } = trained
  const { output, logPriors } = chooseOutput(trained, request)
  const corpus = openInputs(trained, main, request.inputs)
  let writer: ReturnType<typeof openDestination> | undefined
  try {
    writer = openDestination(request, corpus, acoustic.outputClock)
    const skipped = [...leftOut, ...corpus.skipped]
    const notFinite: string[] = []
    let [utterances, frames] = [0, 0]
    for await (const batch of acoustic.hearAll(corpus, { output, onSkipped: (each) => skipped.push(each) })) {
      for (const { key, logits } of batch) {
        const matrix = logPriors ? scaledLikelihoods(logits, logPriors, 1) : logits
        if (!matrix.data.every(Number.isFinite)) notFinite.push(key)
        writer.add(key, matrix)
        utterances++
        frames += matrix.rows
      }
    }
    if (utterances === 0) {
      throw new InputError(
        `No utterance could be used; for one, ${quoted(skipped[0].key)} ${skipped[0].reason}.`,
      )
    }
    writer.commit()
    return {
      stage: trained.name,
      utterances,
      frames,
      dim: setup.outputs[output].classes,
      list: writer.list,
      skipped,
      notFinite,
    }
  } finally {
    writer?.discard()
    corpus.close()
  }
}
