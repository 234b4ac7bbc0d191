import { InvalidArgumentError } from 'commander'
import { writeFileAtomically } from '../../../engine/formats/io/write.ts'
import { formatImportedJob, importCntkConfig } from '../../../engine/import/cntk/job.ts'
import { untranslated } from '../../../engine/schema/job/problems.ts'
import { type AddCommand, addCommand, type OutputOptions } from '../../options.ts'
import { printResult } from '../../output.ts'

function collectSetting(text: string, earlier: string[] = []): string[] {
  if (!/^[^=\s]+\s*=/.test(text)) throw new InvalidArgumentError('Expected name=value.')
  return [...earlier, text]
}

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length === 0 ? [] : ['', title, ...lines.map((line) => `  ${line}`)]

export const addImportCommand: AddCommand = (program) => {
  addCommand(program, 'import', 'turn a CNTK config into a job, and list what could not be carried over')
    .argument('<config>', 'a .cntk file')
    .argument('[name=value...]', 'settings, as on CNTK’s command line', collectSetting)
    .requiredOption('--out <job>', 'the YAML file to write')
    .action((config: string, settings: string[] | undefined, options: OutputOptions & { out: string }) => {
      const imported = importCntkConfig(config, settings)
      writeFileAtomically(options.out, formatImportedJob(imported))
      const { job, leftOut, missingFiles } = imported
      const stages = job.stages.map(({ name }) => name)
      const unchosen = [
        { key: 'model', model: job.model },
        ...job.stages.map(({ name, model }) => ({ key: `stages.${name}.model`, model })),
      ].flatMap(({ key, model }) => (model?.kind === untranslated ? key : []))
      printResult(options, { out: options.out, stages, leftOut, missingFiles, unchosen }, () =>
        [
          `Wrote ${options.out}, with stages: ${stages.join(', ')}`,
          ...section(
            'Not carried over:',
            leftOut.map(({ item, reason }) => `${item}: ${reason}`),
          ),
          ...section(
            'Before it can train:',
            unchosen.map((key) => `${key}: choose a network, in the file or with --set ${key}.kind=dnn`),
          ),
          ...section('Files that are not here:', missingFiles),
        ].join('\n'),
      )
    })
}
