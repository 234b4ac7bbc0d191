// docs/reference/commands.md, from the commands' own help.
import { code, paragraphs, prose, table } from './markdown.js'

/** @typedef {import('commander').Command} Command */

const introduction = `# Command reference

Every command and flag of \`latticework\`, as \`--help\` gives them. \`npm run docs\` writes this page from \`electron/cli\`,
so make changes there.

With \`--json\`, stdout is one JSON document. Progress and warnings always go to stderr. The exit status is 0 when done,
1 after bad input or a job that failed or was stopped, and 2 after wrong usage.`

const commonFlags = ['--json', '--device', '--threads', '--trust-module']

/** The page that explains each command. @type {Record<string, string>} */
const explanations = {
  train: '[Jobs and training](training.md)',
  export: '[Records](runs.md#records)',
  onnx: '[ONNX](graph.md#onnx)',
  check: '[Checking a corpus](reader.md#checking-a-corpus)',
  write: "[Writing a model's outputs](reader.md#writing-a-models-outputs)",
  'score ctc': '[CTC](criteria.md#ctc)',
  'score lattice': '[Lattices](criteria.md#lattices)',
  'score beam': '[Cross entropy over beam](criteria.md#cross-entropy-over-beam)',
  suspects: '[Cleaning a corpus](../tasks/cleaning.md)',
  clean: '[Cleaning a corpus](../tasks/cleaning.md)',
  align: '[Aligning](../tasks/aligning.md)',
  agree: '[Comparing TextGrids](../tasks/aligning.md#comparing-textgrids)',
  pack: '[An aligner for another language](../tasks/aligning.md#an-aligner-for-another-language)',
  decode: '[Decoding](../tasks/decoding.md#decoding)',
  features: '[Features](audio.md#features)',
  inspect: '[File formats](formats.md#inspect-file)',
  convert: '[File formats](formats.md#convert-in-out)',
  import: '[Moving from CNTK](../tasks/from-cntk.md)',
  doctor: '[Training on a GPU](../tasks/gpu.md)',
}

/** @param {Command} command @returns {Command[]} */
const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command])

/** @param {Command} command @returns {string} */
const nameOf = (command) => (command.parent?.parent ? `${nameOf(command.parent)} ` : '') + command.name()

/** @param {import('commander').Option} option */
const isCommon = ({ long = '' }) => commonFlags.includes(long)

/** @param {import('commander').Argument} argument */
function termOf(argument) {
  const name = argument.name() + (argument.variadic ? '...' : '')
  return argument.required ? `<${name}>` : `[${name}]`
}

/** @param {import('commander').Option} option */
function rowOf({ flags, description, argChoices, defaultValue, defaultValueDescription, helpGroupHeading }) {
  const meaning = [
    prose(helpGroupHeading ? `${helpGroupHeading} ${description}` : description),
    argChoices && `. One of ${argChoices.map(code).join(', ')}`,
    defaultValue !== undefined && ` (default: ${defaultValueDescription ?? code(defaultValue)})`,
  ]
  return [code(flags), meaning.filter(Boolean).join('')]
}

/** @param {Command} command */
function sectionOf(command) {
  const { options, registeredArguments } = command
  const name = nameOf(command)
  const needed = options.filter(({ mandatory }) => mandatory).map(({ flags }) => flags)
  const common = options.filter(isCommon).map(({ long }) => code(long))
  return paragraphs(
    `## ${code(name)}`,
    ['```text', ['latticework', name, ...registeredArguments.map(termOf), ...needed].join(' '), '```'].join(
      '\n',
    ),
    `Also takes ${common.join(', ')}.${Object.hasOwn(explanations, name) ? ` See ${explanations[name]}.` : ''}`,
    table(
      ['Argument or flag', 'Meaning'],
      [
        ...registeredArguments.map((argument) => [code(termOf(argument)), prose(argument.description)]),
        ...options.filter((option) => !isCommon(option)).map(rowOf),
      ],
    ),
  )
}

/** @param {Command} program */
export function commandReference(program) {
  const commands = leavesOf(program)
  const common = commands.flatMap(({ options }) => options.filter(isCommon))
  return paragraphs(
    introduction,
    table(
      ['Command', 'Does'],
      commands.map((command) => [
        `[${code(nameOf(command))}](#${nameOf(command).replaceAll(' ', '-')})`,
        prose(command.description()),
      ]),
    ),
    table(
      ['Common flag', 'Meaning'],
      [...new Map(common.map((option) => [option.long, rowOf(option)])).values()],
    ),
    ...commands.map(sectionOf),
  )
}
