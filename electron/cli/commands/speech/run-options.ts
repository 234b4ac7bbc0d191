import type { Command } from 'commander'
import { quoted } from '../../../engine/formats/io/text.ts'
import type { UseReport } from '../../../engine/stages/models/model-use.ts'
import { addComputeCommand, integerFrom, trustModuleOption } from '../../options.ts'
import { warn } from '../../output.ts'

const skippedShown = 20

/** Adds a command that uses a run's model on a data folder. */
export function addRunCommand(program: Command, name: string, description: string): Command {
  return addComputeCommand(program, name, description)
    .argument(
      '<model>',
      'english, a packed model, a run that was trained from recordings, or a CTC model as .onnx',
    )
    .requiredOption(
      '--data <path>',
      'a corpus’s folder or manifest, or audio files with a .txt, .lab or TextGrid beside each',
    )
    .option('--stage <name>', 'the stage to use (default: the best on the run’s dev set)')
    .option('--lexicon <file>', 'in place of the model’s lexicon')
    .option(
      '--tokens <file>',
      'an .onnx model’s tokens (default: the vocab.json, SentencePiece model or tokens.txt beside it)',
    )
    .option('--blank <class>', 'an .onnx model’s blank, if its tokens do not name it', integerFrom(0))
    .addOption(trustModuleOption())
}

export function warnAbout({ notes, skipped }: UseReport): void {
  notes.forEach((note) => warn(note))
  for (const { key, reason } of skipped.slice(0, skippedShown)) warn(`Skipped: ${quoted(key)} ${reason}`)
  if (skipped.length > skippedShown)
    warn(`${skipped.length - skippedShown} more were skipped; --json lists them all.`)
}
