// What an ONNX model takes, told from its inputs and from the files that its toolkit exports beside it.
import path from 'node:path'
import { z } from 'zod'
import { parseYaml } from '../../formats/io/yaml.ts'
import { icefallFeatures, nemoFeatures, waveformOf } from '../../features/toolkit-features.ts'
import { isFile } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import type { Audio } from '../../formats/speech/audio.ts'
import { readSettingsFile } from '../../formats/tokens/token-list.ts'
import { InputError } from '../../schema/errors.ts'
import { standardClock } from '../../schema/frame-clock.ts'
import { FeatureConfig } from '../../schema/job/features.ts'
import type { OnnxSession, Port } from './session.ts'

export interface FrontEnd {
  /** In words, for a note. */
  readonly description: string
  readonly input: Port
  /** The order of the input's axes. A waveform's rows are samples, with one value each. */
  readonly axes: 'batch-rows' | 'batch-rows-values' | 'batch-values-rows' | 'rows-values'
  readonly valuesPerRow: number
  readonly secondsPerRow: number
  /** From a recording at `sampleRate`, or else through the features of a job of our own. */
  readonly source: { readonly sampleRate: number; rowsOf(audio: Audio): FloatMatrix } | FeatureConfig
  /** Where the toolkit puts the blank, if the tokens do not name it. */
  readonly usualBlank?: 'first' | 'last'
  /** The blank that the model's own settings give. */
  readonly blank?: number
  /** The tokens that its settings list. */
  readonly tokens?: readonly string[]
}

const usualSampleRate = 16_000

/** Hugging Face's repositories keep models in a folder named onnx, below their settings. */
export function foldersOfModel(file: string): string[] {
  const folder = path.dirname(path.resolve(file))
  return path.basename(folder) === 'onnx' ? [folder, path.dirname(folder)] : [folder]
}

function readBeside<Value>(
  model: string,
  name: string,
  schema: z.ZodType<Value>,
  parse?: (text: string) => unknown,
): Value | undefined {
  const file = foldersOfModel(model)
    .map((folder) => path.join(folder, name))
    .find(isFile)
  return file === undefined ? undefined : readSettingsFile(file, schema, parse)
}

const SampleRate = z.int().min(4000).max(192_000).default(usualSampleRate)
const Extractor = z.object({ sampling_rate: SampleRate, do_normalize: z.boolean().default(true) })

function huggingFace({ file }: OnnxSession, input: Port): FrontEnd {
  const { sampling_rate: sampleRate, do_normalize: isNormalized } =
    readBeside(file, 'preprocessor_config.json', Extractor) ??
    readBeside(file, 'processor_config.json', z.object({ feature_extractor: Extractor.optional() }))
      ?.feature_extractor ??
    Extractor.parse({})
  return {
    description: `the waveform at ${sampleRate} Hz, ${isNormalized ? '' : 'not '}normalised (a preprocessor_config.json beside it sets both)`,
    input,
    axes: 'batch-rows',
    valuesPerRow: 1,
    secondsPerRow: 1 / sampleRate,
    source: { sampleRate, rowsOf: (audio) => waveformOf(audio, isNormalized) },
    blank:
      readBeside(file, 'config.json', z.object({ pad_token_id: z.int().min(0).nullish() }))?.pad_token_id ??
      undefined,
  }
}

function icefall(input: Port, bins: number): FrontEnd {
  return {
    description: `icefall’s filter bank of ${bins} bins`,
    input,
    axes: 'batch-rows-values',
    valuesPerRow: bins,
    secondsPerRow: standardClock.shiftSeconds,
    source: { sampleRate: usualSampleRate, rowsOf: (audio) => icefallFeatures(audio, bins) },
    usualBlank: 'first',
  }
}

const NemoConfig = z.object({
  preprocessor: z
    .object({
      sample_rate: SampleRate,
      window_size: z.number().min(0.005).max(0.1).optional(),
      window_stride: z.number().min(0.001).max(0.1).default(standardClock.shiftSeconds),
      n_fft: z
        .int()
        .min(64)
        .max(32_768)
        .refine((size) => Number.isInteger(Math.log2(size)), 'Expected a power of two')
        .nullish(),
      normalize: z.string().nullish().default('per_feature'),
    })
    .prefault({}),
  decoder: z.object({ vocabulary: z.array(z.coerce.string()).nullish() }).optional(),
})

function nemo({ file, metadata }: OnnxSession, input: Port, bins: number): FrontEnd {
  const { preprocessor, decoder } =
    readBeside(file, 'model_config.yaml', NemoConfig, parseYaml) ?? NemoConfig.parse({})
  const { sample_rate: sampleRate, window_stride: shiftSeconds, n_fft: fftSize } = preprocessor
  // Jasper and QuartzNet, the models with 64 bins, have the shorter window.
  const windowSeconds = preprocessor.window_size ?? (bins === 64 ? 0.02 : 0.025)
  // sherpa-onnx's export scripts write this.
  const asked = metadata.get('normalize_type') ?? preprocessor.normalize
  const normalize = asked === 'per_feature' || asked === 'all_features' ? asked : 'none'
  const settings = { bins, windowSeconds, shiftSeconds, fftSize: fftSize ?? undefined, normalize } as const
  return {
    description: `NeMo’s filter bank of ${bins} bins, with a window of ${1000 * windowSeconds} ms and ${normalize === 'none' ? 'no' : normalize} normalisation (a model_config.yaml beside it sets these)`,
    input,
    axes: 'batch-values-rows',
    valuesPerRow: bins,
    secondsPerRow: shiftSeconds,
    source: { sampleRate, rowsOf: (audio) => nemoFeatures(audio, settings) },
    usualBlank: 'last',
    tokens: decoder?.vocabulary ?? undefined,
  }
}

/** One that `latticework onnx` wrote. */
function ours({ file, metadata, outputs }: OnnxSession, input: Port, dim: number): FrontEnd {
  const stored = (key: string): unknown => JSON.parse(metadata.get(key) ?? 'null')
  const output = outputs[0].name.replace(/\.logPosteriors$/, '')
  const settings = z.looseObject({}).safeParse(stored('featureSettings')).data
  const blank = z.int().safeParse(stored(`${output}.blank`)).data
  if (!settings || blank === undefined)
    throw new InputError('is not a CTC model that takes recordings. Name the run that it came from.', {
      file,
    })
  return {
    description: 'the features that it was trained on',
    input,
    axes: 'rows-values',
    valuesPerRow: dim,
    secondsPerRow: standardClock.shiftSeconds,
    // Settings without this key are from the first release, which left digital silence as it was.
    source: FeatureConfig.parse({ digitalSilence: 'keep', ...settings }),
    blank,
    tokens: z.array(z.string()).parse(stored(`${output}.classNames`)),
  }
}

export function frontEndOf(session: OnnxSession): FrontEnd {
  const { file, inputs } = session
  const isCount = ({ type, shape }: Port): boolean => /^int(32|64)$/.test(type) && shape.length <= 2
  const [input, other] = inputs.filter((port) => !isCount(port))
  const refuse = (problem: string): never => {
    const listed = inputs.map(
      ({ name, type, shape }) => `${name}: ${type}[${shape.map((size) => size ?? 'any').join(', ')}]`,
    )
    throw new InputError(
      `${problem} (its inputs are ${listed.slice(0, 4).join('; ')}). Export a CTC model that takes a whole waveform or filter bank as float32, with a time axis of any length.`,
      { file },
    )
  }
  if (other) return refuse(`needs the input ${quoted(other.name)}, as a streaming model or a decoder does`)
  if (input?.type !== 'float32') return refuse('takes no sound as float32')
  const [, second, third] = input.shape
  if (input.shape.length === 2 && second === undefined) return huggingFace(session, input)
  if (input.shape.length === 2 && second && session.metadata.has('subsampling'))
    return ours(session, input, second)
  // Whisper and w2v-BERT, whose features are neither of those below.
  if (input.shape.length === 3 && input.name !== 'input_features') {
    if (second === undefined && third) return icefall(input, third)
    if (second && third === undefined) return nemo(session, input, second)
  }
  return refuse('takes an input of a kind that is not known here')
}
