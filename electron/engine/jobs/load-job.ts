import fs from 'node:fs'
import path from 'node:path'
import { type Document, isNode, LineCounter, parseDocument } from 'yaml'
import { withoutWarnings } from '../formats/io/yaml.ts'
import { installedFile } from '../formats/io/installation.ts'
import { declareCorpusEncoding, declareEncoding } from '../formats/io/encoding.ts'
import { isFile } from '../formats/io/paths.ts'
import { quoted, readText } from '../formats/io/text.ts'
import { InputError, messageOf } from '../schema/errors.ts'
import type { Job } from '../schema/job/job.ts'
import { checkJob, type JobProblem, type KeyPath } from '../schema/job/problems.ts'
import { resolveJobPaths } from './job-paths.ts'
import { applySettings } from './settings.ts'

const recipeFolder = installedFile('resources/recipes')
const mostCharacters = 1 << 20
const mostAliases = 100

export function recipeNames(): string[] {
  return fs
    .readdirSync(recipeFolder)
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => path.basename(name, '.yaml'))
    .sort()
}

export interface JobFile {
  readonly file: string
  /** As written: unchecked, with no defaults, and with its paths relative. */
  readonly input: unknown
  readonly isRecipe: boolean
  /** The line of a key, or of the nearest thing around it. */
  lineOf(key: KeyPath): number | undefined
}

function lineIn(document: Document, lines: LineCounter, key: KeyPath): number | undefined {
  for (let length = key.length; length > 0; length--) {
    const node = document.getIn(key.slice(0, length), true)
    if (isNode(node) && node.range) return lines.linePos(node.range[0]).line
  }
  return undefined
}

/** Reads a YAML job, or the built-in recipe of that name. */
export function readJobFile(source: string): JobFile {
  const isRecipe = !isFile(source)
  if (isRecipe && !recipeNames().includes(source)) {
    throw new InputError(
      `${quoted(source)} is neither a job file nor a recipe. The recipes are: ${recipeNames().join(', ')}.`,
    )
  }
  const file = isRecipe ? path.join(recipeFolder, `${source}.yaml`) : source
  // It may lie in a corpus's folder, and is UTF-8 whatever that is in.
  declareEncoding([file], 'own')
  const text = readText(file)
  if (text.length > mostCharacters)
    throw new InputError('is over 1 MiB, too large for a job. Name a YAML job file.', { file })
  const lineCounter = new LineCounter()
  try {
    const document = parseDocument(text, {
      ...withoutWarnings,
      lineCounter,
      merge: true,
      prettyErrors: false,
    })
    const [error] = document.errors
    if (error)
      throw new InputError(`${error.message}. Mend the YAML there.`, {
        file,
        line: lineCounter.linePos(error.pos[0]).line,
      })
    // Through JSON, which refuses an anchor that contains itself.
    const input = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: mostAliases }) ?? null)) as unknown
    return { file, input, isRecipe, lineOf: (key) => lineIn(document, lineCounter, key) }
  } catch (error) {
    if (error instanceof InputError) throw error
    throw new InputError(
      `has too many aliases or is nested too deeply (${messageOf(error).split('\n')[0]}). Write the job out plainly.`,
      { file },
    )
  }
}

function describeProblem({ path: key, message }: JobProblem, source?: JobFile): string {
  const sentence = `${key.length > 0 ? `${key.join('.')}: ` : ''}${message}${/[.?]$/.test(message) ? '' : '.'}`
  if (!source) return sentence
  if (source.isRecipe)
    return key[0] === 'corpus' ? `${sentence} Add --set ${key.slice(1).join('.')}=PATH` : sentence
  return new InputError(sentence, { file: source.file, line: source.lineOf(key) }).message
}

/** Checks a job given as a value, fills in its defaults, and makes its paths absolute. */
export function resolveJob(input: unknown, settings: readonly string[] = [], source?: JobFile): Job {
  const folder = source && path.dirname(source.file)
  const { job, problems } = checkJob(applySettings(resolveJobPaths(input, folder), settings))
  if (!job) throw new InputError(problems.map((problem) => describeProblem(problem, source)).join('\n'))
  // A path among the settings was typed in the working folder.
  const resolved = resolveJobPaths(job, folder, ['.', folder ?? '.'])
  declareCorpusEncoding(resolved.corpus)
  return resolved
}

/** Reads a YAML job or a built-in recipe, with `key=value` settings laid over it. */
export function loadJob(source: string, settings: readonly string[] = []): Job {
  const file = readJobFile(source)
  return resolveJob(file.input, settings, file)
}
