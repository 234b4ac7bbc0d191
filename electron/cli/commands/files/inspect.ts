import { inspectFile, type Inspection } from '../../../engine/formats/inspect.ts'
import {
  type AddCommand,
  addCommand,
  addTimeFlags,
  type OutputOptions,
  type TimeFlags,
} from '../../options.ts'
import { printResult, warn } from '../../output.ts'

function describe(inspection: Inspection): string {
  const facts = Object.entries(inspection).filter(
    ([name, value]) => value !== undefined && !['format', 'description', 'problems', 'note'].includes(name),
  )
  const width = Math.max(...facts.map(([name]) => name.length))
  const rows = facts.map(([name, value]) => `  ${name.padEnd(width)}  ${[value].flat().join(', ')}`)
  return [inspection.description, ...rows].join('\n')
}

export const addInspectCommand: AddCommand = (program) => {
  addTimeFlags(addCommand(program, 'inspect', 'say what a file is and what it holds, by its content'))
    .argument('<file>', 'features, a list, labels, lattices, audio, a model or a config')
    .action((file: string, options: OutputOptions & TimeFlags) => {
      const inspection = inspectFile(file, options)
      printResult(options, inspection, describe)
      if (inspection.note) warn(`${inspection.note} --time-unit changes that.`)
      for (const problem of inspection.problems ?? []) warn(problem)
    })
}
