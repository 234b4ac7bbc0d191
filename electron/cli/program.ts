import { Command } from 'commander'
import { packageVersion } from '../engine/formats/io/installation.ts'
import { addFileFlags } from './file-flags.ts'
import type { AddCommand } from './options.ts'

/** In the order that `--help` lists them. Loading them all takes longer than many a command's work. */
const commands = new Map<string, () => Promise<AddCommand>>([
  ['train', async () => (await import('./commands/jobs/train.ts')).addTrainCommand],
  ['export', async () => (await import('./commands/jobs/export.ts')).addExportCommand],
  ['onnx', async () => (await import('./commands/jobs/onnx.ts')).addOnnxCommand],
  ['check', async () => (await import('./commands/corpus/check.ts')).addCheckCommand],
  ['write', async () => (await import('./commands/corpus/write.ts')).addWriteCommand],
  ['score', async () => (await import('./commands/score/index.ts')).addScoreCommand],
  ['suspects', async () => (await import('./commands/diagnosis/suspects.ts')).addSuspectsCommand],
  ['clean', async () => (await import('./commands/diagnosis/clean.ts')).addCleanCommand],
  ['align', async () => (await import('./commands/speech/align.ts')).addAlignCommand],
  ['agree', async () => (await import('./commands/speech/agree.ts')).addAgreeCommand],
  ['pack', async () => (await import('./commands/speech/pack.ts')).addPackCommand],
  ['decode', async () => (await import('./commands/speech/decode.ts')).addDecodeCommand],
  ['features', async () => (await import('./commands/speech/features.ts')).addFeaturesCommand],
  ['pronounce', async () => (await import('./commands/speech/pronounce.ts')).addPronounceCommand],
  ['inspect', async () => (await import('./commands/files/inspect.ts')).addInspectCommand],
  ['convert', async () => (await import('./commands/files/convert.ts')).addConvertCommand],
  ['import', async () => (await import('./commands/files/import.ts')).addImportCommand],
  ['doctor', async () => (await import('./commands/devices/doctor.ts')).addDoctorCommand],
  ['bench', async () => (await import('./commands/devices/bench.ts')).addBenchCommand],
])

/** The program with only the command of that name or, if there is none, with all: help and suggestions need them. */
export async function programFor(commandName = ''): Promise<Command> {
  const program = new Command('latticework')
    .description('Sequence training of speech acoustic models')
    .version(packageVersion())
    .showHelpAfterError('(add --help for usage)')
    .exitOverride()
  const named = commands.get(commandName)
  for (const load of named ? [named] : commands.values()) (await load())(program)
  program.commands.forEach(addFileFlags)
  return program
}
