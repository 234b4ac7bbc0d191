import { Option } from 'commander'
import { alignmentFilesIn } from '../../../engine/formats/alignments.ts'
import { detectFormat, formatDescriptions } from '../../../engine/formats/detect.ts'
import { extensionOf, isFolder } from '../../../engine/formats/io/paths.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { type AddCommand, addCommand, addTimeFlags, integerFrom } from '../../options.ts'
import { printResult, warn } from '../../output.ts'
import { type Conversion, type ConvertOptions, outputExtensions } from './conversion.ts'
import { convertAlignments } from './convert-alignments.ts'
import { convertLattices } from './convert-lattices.ts'
import { convertMatrices } from './convert-matrices.ts'

const families = {
  matrices: { convert: convertMatrices, flags: ['context', 'double', 'compress'] },
  alignments: { convert: convertAlignments, flags: ['tier', 'pause', 'timeUnit', 'sampleRate'] },
  lattices: { convert: convertLattices, flags: ['symlist'] },
} as const

function familyOf(input: string): keyof typeof families {
  if (isFolder(input)) return alignmentFilesIn(input).length > 0 ? 'alignments' : 'lattices'
  const format = detectFormat(input)
  if (['mlf', 'lab', 'ctm', 'textgrid'].includes(format)) return 'alignments'
  if (['slf', 'cntk-toc', 'cntk-lattices'].includes(format)) return 'lattices'
  // A damaged file is best explained by the reader that its name points to.
  if (format === 'text' && extensionOf(input) === '.ctm') return 'alignments'
  if (['kaldi-lattices', 'kaldi-int-vectors', 'empty'].includes(format)) {
    throw new InputError(`cannot be converted (${formatDescriptions[format]}). See convert --help.`, {
      file: input,
    })
  }
  return 'matrices'
}

function describe({ utterances, format, written }: Conversion): string {
  return `Wrote ${utterances} ${utterances === 1 ? 'utterance' : 'utterances'} as ${format}: ${written.join(', ')}`
}

export const addConvertCommand: AddCommand = (program) => {
  const command = addCommand(
    program,
    'convert',
    'convert matrices (HTK, Kaldi, npy), alignments (MLF, CTM, TextGrid) or lattices (SLF, CNTK)',
  )
    .argument('<in>', 'a file, recognised by its content, or a folder of TextGrids or lattices')
    .argument('<out>', 'a file, whose extension chooses the format, or a folder for a file an utterance')
    .addOption(
      new Option('--to <format>', 'the output format, whatever the extension').choices(
        Object.keys(outputExtensions),
      ),
    )
    .option('--key <key>', 'convert only this utterance')
    .option('--context <frames>', 'matrices: stack this many frames on each side', integerFrom(0))
    .option('--double', 'matrices: write float64 to npy or Kaldi')
    .option('--compress', 'matrices: write 16-bit HTK (_C)')
    .option('--tier <name>', 'alignments: convert only this tier, such as words, phones or states')
    .option('--pause <label>', 'alignments: in an MLF, fill gaps with this label')
    .option('--symlist <file>', 'lattices: number the units of a CNTK archive as this file does')

  addTimeFlags(command).action((input: string, output: string, options: ConvertOptions) => {
    const family = familyOf(input)
    for (const [name, { flags }] of Object.entries(families)) {
      const stray = name === family ? undefined : flags.find((flag) => options[flag] !== undefined)
      if (stray)
        command.error(
          `error: --${stray.replace(/[A-Z]/, '-$&').toLowerCase()} is for ${name}, and ${input} holds ${family}`,
        )
    }
    const conversion = families[family].convert(input, output, options)
    for (const { key, reason } of conversion.skipped ?? []) warn(`Skipped ${key}: ${reason}`)
    for (const note of conversion.notes ?? []) warn(note)
    printResult(options, conversion, describe)
  })
}
