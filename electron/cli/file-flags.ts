// --force and --encoding, which every command that writes or reads the user's files has in the same form.
import fs from 'node:fs'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { declareEncoding } from '../engine/formats/io/encoding.ts'
import { guardOutputs } from '../engine/formats/io/guard.ts'
import { isEncoding } from '../engine/schema/text-forms.ts'

/** These read no text of the user's, or take the encoding from a job, which keeps it for resuming. */
const withoutEncoding = new Set(['train', 'check', 'export', 'onnx', 'pack', 'features', 'doctor', 'bench'])

function forceOption(): Option {
  return new Option('--force', 'replace files that Latticework did not write; an input is never replaced')
}

function encodingOption(): Option {
  return new Option('--encoding <name>', 'of text files with no byte order mark (default: utf-8)').argParser(
    (label) => {
      if (isEncoding(label)) return label
      throw new InvalidArgumentError('Expected a name such as latin1, windows-1251, shift_jis or gb18030.')
    },
  )
}

export function addFileFlags(command: Command): void {
  if (command.commands.length > 0 && command.name() !== 'bench') return command.commands.forEach(addFileFlags)
  const writes =
    command.options.some(({ long }) => long === '--out') ||
    command.registeredArguments.some((argument) => argument.name().startsWith('out'))
  // A new run needs an empty folder, so it replaces nothing.
  if (writes && command.name() !== 'train') command.addOption(forceOption())
  if (!withoutEncoding.has(command.name())) command.addOption(encodingOption())
}

/** Runs the command that `argv` names, with its writes guarded and its files in the encoding that was named. */
export async function runWithFileFlags(program: Command, argv: readonly string[]): Promise<void> {
  const guard = { force: false }
  program.hook('preAction', (_, command) => {
    const { force = false, encoding, ...options } = command.opts<{ force?: boolean; encoding?: string }>()
    guard.force = force
    const values: unknown[] = [...command.args, ...Object.values(options)]
    const paths = values.filter((value) => typeof value === 'string').filter((value) => fs.existsSync(value))
    if (encoding) declareEncoding(paths, 'flag', encoding)
  })
  // Left to guess, commander takes the packed app's Node for Electron proper, whose arguments start sooner.
  await guardOutputs(guard, () => program.parseAsync(argv, { from: 'node' }))
}
