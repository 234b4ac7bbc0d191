import { Option } from 'commander'
import { computeFeatures, frameLengthMs } from '../../../engine/features/mel.ts'
import { writeNpyMatrix } from '../../../engine/formats/npy.ts'
import { readAudio } from '../../../engine/formats/speech/audio.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { FeatureConfig } from '../../../engine/schema/job/features.ts'
import {
  type AddCommand,
  addComputeCommand,
  type ComputeOptions,
  integer,
  integerFrom,
} from '../../options.ts'
import { printResult } from '../../output.ts'

type Options = ComputeOptions & { readonly channel?: number } & Pick<
    Partial<FeatureConfig>,
    'kind' | 'bins' | 'cepstra' | 'energy' | 'sampleRate'
  >

export const addFeaturesCommand: AddCommand = (program) => {
  const command = addComputeCommand(
    program,
    'features',
    'compute one recording’s features, as Kaldi does without dither',
  )
    .argument('<audio>', 'a recording')
    .argument('<out.npy>', 'where to write them, a row a frame')
    .addOption(
      new Option('--kind <kind>', 'log mel filter bank, or cepstra')
        .choices(['fbank', 'mfcc'])
        .default('fbank'),
    )
    .option('--channel <number>', 'one channel, counted from 0 (default: their mean)', integerFrom(0))
    .option('--bins <count>', 'mel filters (default: 23)', integer)
    .option('--cepstra <count>', 'MFCC coefficients (default: 13)', integer)
    .option('--no-energy', 'MFCC: keep C0 instead of the log energy')
    .option('--sample-rate <hertz>', 'resample to this rate first (default: 16000)', integer)
  command.action((audio: string, out: string, options: Options) => {
    const { kind, bins, cepstra, energy, sampleRate } = options
    const config = FeatureConfig.safeParse({ kind, bins, cepstra, energy, sampleRate })
    if (!config.success) {
      const [{ path, message }] = config.error.issues
      return command.error(`error: ${path.join('.')}: ${message}`)
    }
    const features = computeFeatures(
      readAudio(audio, { channel: options.channel, wantedRate: config.data.sampleRate }),
      config.data,
    )
    if (features.rows === 0) {
      throw new InputError(`is shorter than one frame of ${frameLengthMs} ms, so it has no features.`, {
        file: audio,
      })
    }
    if (!features.data.every(Number.isFinite)) {
      throw new InputError('its samples include NaN or infinity. Make the recording again.', { file: audio })
    }
    writeNpyMatrix(out, features)
    printResult(
      options,
      { frames: features.rows, dim: features.cols, out },
      ({ frames, dim }) => `Wrote ${frames} frames of ${dim} values to ${out}`,
    )
  })
}
