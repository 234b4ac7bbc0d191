import { type Command, InvalidArgumentError, Option } from 'commander'
import { type Destination, outputFormats } from '../../../engine/stages/outputs/destination.ts'
import {
  outputValues,
  writeOutputs,
  type WriteRequest,
} from '../../../engine/stages/outputs/write-outputs.ts'
import { openTrainedModel } from '../../../engine/stages/trained-model.ts'
import { withDevice } from '../../device.ts'
import {
  type AddCommand,
  addComputeCommand,
  type ComputeOptions,
  integerFrom,
  trustModuleOption,
} from '../../options.ts'
import { printResult, warn } from '../../output.ts'

interface WriteOptions
  extends ComputeOptions, Pick<Destination, 'format'>, Pick<WriteRequest, 'values' | 'output'> {
  readonly features?: string
  readonly prefix?: string
  readonly data?: string
  readonly input?: ReadonlyMap<string, string>
  readonly out?: string
  readonly outList?: string
  readonly stage?: string
  readonly step?: number
  readonly trustModule?: string
}

function addNamedFile(text: string, known: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const match = /^([^=]+)=(.+)$/.exec(text)
  if (!match) throw new InvalidArgumentError('Expected name=FILE.')
  return new Map(known).set(match[1], match[2])
}

async function write(run: string, options: WriteOptions, command: Command): Promise<void> {
  const { features, prefix, data, outList } = options
  const source = features
    ? { features, prefix }
    : { data: data ?? command.error('error: give --features or --data') }
  const out = options.out ?? outList ?? command.error('error: give --out or --out-list')
  await withDevice(options, async (device) => {
    const trained = await openTrainedModel(run, device, options)
    const result = await writeOutputs(trained, {
      ...options,
      source,
      out,
      outIsList: Boolean(outList),
      inputs: options.input,
    })
    for (const { key, reason } of result.skipped) warn(`Skipped ${key}: ${reason}`)
    for (const key of result.notFinite) warn(`The outputs for ${key} hold NaN or infinity.`)
    printResult(
      options,
      result,
      ({ stage, utterances, frames, dim, list }) =>
        `Wrote ${utterances} utterances, ${frames} frames of ${dim} values from stage ${stage}, listed in ${list}`,
    )
  })
}

export const addWriteCommand: AddCommand = (program) => {
  addComputeCommand(program, 'write', 'save a model’s outputs or scaled log-likelihoods')
    .argument('<run>', 'a run folder')
    .option('--features <file>', 'a feature list or Kaldi archive')
    .option('--prefix <folder>', 'joined in front of every path in the feature list')
    .addOption(
      new Option('--data <folder>', 'recordings, for a model trained on recordings').conflicts([
        'features',
        'prefix',
      ]),
    )
    .option(
      '--input <name=file>',
      'features of a further input, such as i-vectors; may be repeated',
      addNamedFile,
    )
    .option('--out <path>', 'a folder or, for Kaldi, an archive')
    .addOption(
      new Option('--out-list <file>', 'line n is the path to write for utterance n').conflicts('out'),
    )
    .addOption(new Option('--format <format>', 'what to write').choices(outputFormats).default('htk'))
    .addOption(
      new Option('--values <kind>', 'before the softmax, or less the log priors too')
        .choices(outputValues)
        .default('outputs'),
    )
    .option('--output <name>', 'which of a multi-task model’s outputs (default: the first)')
    .option('--stage <name>', 'whose weights (default: the best on the run’s dev set, or the last)')
    .option(
      '--step <number>',
      'which checkpoint (default: the best on held-out data, or the newest)',
      integerFrom(0),
    )
    .addOption(trustModuleOption())
    .action(write)
}
