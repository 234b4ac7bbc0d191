import { hostArrayTypes } from '../../../engine/backend/tensor.ts'
import { writeFileAtomically } from '../../../engine/formats/io/write.ts'
import { exportOnnx } from '../../../engine/networks/onnx/export.ts'
import {
  type CheckpointChoice,
  openTrainedModel,
  type TrainedModel,
} from '../../../engine/stages/trained-model.ts'
import { withDevice } from '../../device.ts'
import {
  type AddCommand,
  addCommand,
  integerFrom,
  type OutputOptions,
  trustModuleOption,
} from '../../options.ts'
import { printResult } from '../../output.ts'

interface OnnxCommandOptions extends OutputOptions, CheckpointChoice {
  readonly out: string
  readonly trustModule?: string
}

function onnxOf({ job, stage, setup, step, acoustic }: TrainedModel): Uint8Array {
  const {
    logPriors,
    network: { model, weights },
  } = acoustic
  const [first] = setup.outputs
  const metadata: Record<string, string> = { job: job.name, stage: stage.name, step: String(step) }
  if (setup.preparedFeatures) metadata.featureSettings = JSON.stringify(job.features)
  for (const { name, classNames, blank } of setup.outputs) {
    metadata[`${name}.classNames`] = JSON.stringify(classNames)
    if (blank !== undefined) metadata[`${name}.blank`] = String(blank)
  }
  return exportOnnx(model, {
    context: Object.fromEntries(setup.inputs.map(({ name, context }) => [name, context])),
    logPriors: logPriors ? { [first.name]: logPriors } : {},
    metadata,
    read(variable) {
      const tensor = weights.tensorOf(variable)
      return tensor.read(new hostArrayTypes[model.precision](tensor.size))
    },
  })
}

async function writeOnnx(folder: string, options: OnnxCommandOptions): Promise<void> {
  await withDevice({ device: 'cpu', threads: 1 }, async (device) => {
    const trained = await openTrainedModel(folder, device, options)
    const bytes = onnxOf(trained)
    writeFileAtomically(options.out, bytes)
    printResult(
      options,
      { out: options.out, stage: trained.stage.name, step: trained.step, bytes: bytes.length },
      ({ out, stage, step }) => `Wrote the model of stage ${stage}, step ${step}, to ${out}`,
    )
  })
}

export const addOnnxCommand: AddCommand = (program) => {
  addCommand(program, 'onnx', 'save a run’s model as ONNX, with its context, normalisation and priors')
    .argument('<run>', 'the run folder')
    .requiredOption('--out <file>', 'the .onnx file to write')
    .option(
      '--stage <name>',
      'the stage whose model to take (default: the best on the run’s dev set, or the last)',
    )
    .option('--step <step>', 'a checkpoint’s step (default: the stage’s best)', integerFrom(0))
    .addOption(trustModuleOption())
    .action(writeOnnx)
}
