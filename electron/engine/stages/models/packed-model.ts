// A run's model in one safetensors file: weights, priors, feature settings, HMMs or tokens, lexicon and spelling model.
// It holds data only, so that opening one runs no code, and it names no path.
import path from 'node:path'
import { z } from 'zod'
import type { ModelUnits } from '../../acoustic/acoustic-model.ts'
import { NetworkModel } from '../../acoustic/network-model.ts'
import { Network } from '../../acoustic/network.ts'
import type { Device } from '../../backend/device.ts'
import { installedFile } from '../../formats/io/installation.ts'
import { featureDimension } from '../../features/mel.ts'
import { packJson, unpackJson } from '../../formats/io/packed-json.ts'
import { readSafetensors, type StoredTensor, writeSafetensors } from '../../formats/safetensors.ts'
import { parseHmmModel } from '../../hmm/files.ts'
import { buildModel } from '../../networks/model.ts'
import type { SpeechModel } from '../../recognition/speech-model.ts'
import { InputError } from '../../schema/errors.ts'
import { FeatureConfig, withoutAugmentation } from '../../schema/job/features.ts'
import { ReaderConfig, stackedFrames } from '../../schema/job/reader.ts'
import { DecodingConfig, DecodingWeights } from '../../schema/job/search.ts'
import { StageSetup } from '../../schema/run/stage-setup.ts'
import { packLexicon, unpackLexicon } from '../../text/packed-lexicon.ts'
import { parameterCountOf } from '../model-fit.ts'
import type { TrainedModel } from '../trained-model.ts'
import { ctcUnitsOf, hmmUnitsOf } from './stage-model.ts'

/** The bundled aligner. */
export const englishModelFile = (): string => installedFile('resources/models/english.lwm')

const format = 'latticework-model-1'
const logPriorsTensor = 'packed/logPriors'

const Description = StageSetup.pick({ model: true, inputs: true, outputs: true }).extend({
  features: FeatureConfig,
  /** The JSON of `HmmData`. Without it, the first output has CTC's tokens. */
  hmm: z.string().optional(),
  decoding: DecodingConfig,
  startWeights: DecodingWeights,
  tunedWeights: DecodingWeights.optional(),
  greedyPriorScale: z.number().optional(),
})

const toText = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64')
const toBytes = (text = ''): Uint8Array => Buffer.from(text, 'base64')

function whyNotPackable({ job, setup, acoustic }: TrainedModel): string | undefined {
  if (setup.model.kind === 'module')
    return 'its network is a module, and a packed model holds no code. Use a built-in network'
  if (!job.corpus.train || setup.inputs.length > 1)
    return 'it was trained on ready-made features, so it cannot take recordings. Train on corpus.train alone'
  if (acoustic.units.kind === 'states')
    return 'it was trained on frame labels from elsewhere, so its HMMs are unknown. Train the aligner recipe'
  return undefined
}

export function writePackedModel(file: string, trained: TrainedModel): void {
  const problem = whyNotPackable(trained)
  if (problem)
    throw new InputError(`stage "${trained.name}" cannot be packed: ${problem}.`, { file: trained.folder })
  const { job, setup, acoustic, decoding, startWeights, tunedWeights, greedyPriorScale } = trained
  const { network, logPriors, units } = acoustic
  const description: z.input<typeof Description> = {
    model: setup.model,
    inputs: setup.inputs,
    outputs: setup.outputs,
    features: { ...withoutAugmentation(job.features), specAugment: undefined },
    hmm: units.kind === 'hmm' ? JSON.stringify(units.hmm.data) : undefined,
    decoding,
    startWeights,
    tunedWeights,
    greedyPriorScale,
  }
  const tensors = new Map<string, StoredTensor>()
  for (const [name, { shape, data }] of network.tensors())
    tensors.set(name, { shape, data: new Float32Array(data) })
  if (logPriors) tensors.set(logPriorsTensor, { shape: [logPriors.length], data: logPriors })
  const lexicon = trained.lexicon?.()
  const metadata = {
    format,
    description: toText(packJson(description)),
    ...(lexicon && { lexicon: toText(packLexicon(lexicon)) }),
  }
  writeSafetensors(file, { tensors, metadata })
}

export async function openPackedModel(file: string, device: Device): Promise<SpeechModel<NetworkModel>> {
  const refusal = (fault: string): InputError =>
    new InputError(`${fault}. Give a run folder, a file made by "pack", an .onnx file, or "english".`, {
      file,
    })
  let stored
  try {
    stored = readSafetensors(file)
  } catch (error) {
    throw error instanceof InputError ? refusal('is not a packed model, or is cut short') : error
  }
  const { tensors, metadata } = stored
  if (metadata.format !== format) throw refusal('is not a packed model that this release can read')
  const description = unpackJson(toBytes(metadata.description), Description)
  if (!description || description.model.kind === 'module') throw refusal('the model’s description is damaged')
  const { inputs, outputs, features, hmm, ...settings } = description
  const model = await buildModel(description.model, { inputs, outputs, precision: 'float32' })
  const units: ModelUnits | undefined =
    hmm === undefined ? ctcUnitsOf(outputs) : hmmUnitsOf(parseHmmModel(hmm, file))
  // The description alone could ask for any amount of memory.
  const storedValues = [...tensors.values()].reduce((sum, { data }) => sum + data.length, 0)
  const [{ dim, context }] = inputs
  const takesFeatures = dim === featureDimension(features) * stackedFrames(context)
  if (!units || !takesFeatures || parameterCountOf(model) > storedValues)
    throw refusal('the model’s weights do not fit its description')
  const network = new Network(device, model)
  if (network.load(tensors).length > 0) throw refusal('the model’s weights do not fit its description')
  const logPriors = tensors.get(logPriorsTensor)?.data
  return {
    ...settings,
    name: path.parse(file).name,
    acoustic: new NetworkModel({
      network,
      classNames: outputs[0].classNames,
      units,
      priors: logPriors && Float64Array.from(logPriors, Math.exp),
      features,
      context,
      reader: ReaderConfig.parse({}),
    }),
    lexicon: 'lexicon' in metadata ? () => unpackLexicon(toBytes(metadata.lexicon), file) : undefined,
  }
}
