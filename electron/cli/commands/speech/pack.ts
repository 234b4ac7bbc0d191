import fs from 'node:fs'
import { checkOutputs } from '../../../engine/formats/io/guard.ts'
import { writePackedModel } from '../../../engine/stages/models/packed-model.ts'
import { openTrainedModel } from '../../../engine/stages/trained-model.ts'
import { withDevice } from '../../device.ts'
import { type AddCommand, addCommand, type OutputOptions } from '../../options.ts'
import { printResult } from '../../output.ts'

interface Options extends OutputOptions {
  readonly out: string
  readonly stage?: string
}

async function pack(run: string, options: Options): Promise<void> {
  checkOutputs([options.out])
  await withDevice({ device: 'cpu', threads: 1 }, async (device) => {
    const trained = await openTrainedModel(run, device, { stage: options.stage, prefersHmms: true })
    writePackedModel(options.out, trained)
    printResult(
      options,
      { out: options.out, stage: trained.name, step: trained.step, bytes: fs.statSync(options.out).size },
      ({ out, stage, bytes }) => `Packed stage "${stage}" into ${out} (${(bytes / 1e6).toFixed(1)} MB)`,
    )
  })
}

export const addPackCommand: AddCommand = (program) => {
  addCommand(program, 'pack', 'save a run’s model, with its lexicon, as one file that others can align with')
    .argument('<run>', 'a run that was trained from recordings')
    .requiredOption('--out <file>', 'the file to write, such as welsh.lwm')
    .option('--stage <name>', 'the stage to take (default: the one that align would use)')
    .action(pack)
}
