// `key=value` settings, laid over a job before it is checked.
import { parseYaml } from '../formats/io/yaml.ts'
import { quoted } from '../formats/io/text.ts'
import { CorpusConfig } from '../schema/job/corpus.ts'
import { InputError } from '../schema/errors.ts'
import { Job } from '../schema/job/job.ts'
import { nearestName } from '../schema/job/problems.ts'

type Tree = Record<string, unknown>

const isTree = (value: unknown): value is Tree => typeof value === 'object' && value !== null
const corpusKeys = Object.keys(CorpusConfig.shape)

/** Numbers, booleans, null, lists and maps are read as YAML. Anything else stays as typed, so a path may hold `#` or `: `. */
function parseValue(text: string): unknown {
  if (!/^([[{"'].*|[-+]?[\d.]+(e[-+]?\d+)?|true|false|null)$/is.test(text)) return text
  try {
    return parseYaml(text)
  } catch {
    return text
  }
}

/** Stages go by their name, by their place from 0, or all at once by `*`. */
function keysAt(parent: Tree, step: string, setting: string): string[] {
  if (!Array.isArray(parent)) return [step]
  if (step === '*') return Object.keys(parent)
  const named = parent.findIndex((item) => isTree(item) && item.name === step)
  if (named >= 0) return [String(named)]
  if (/^\d+$/.test(step) && Number(step) < parent.length) return [step]
  const names = parent.map((item, index) =>
    isTree(item) && typeof item.name === 'string' ? item.name : index,
  )
  throw new InputError(
    `In ${quoted(setting)}, there is no ${quoted(step)}. Choose from: ${names.join(', ')}.`,
  )
}

const selectors = ['kind', 'mode']

/**
 * What a key that the job leaves out must hold before something can be set inside it. That is a default list whole, but
 * of a section only what selects its variant, since a later setting may select another.
 */
function startOf(job: Tree, path: readonly string[]): unknown {
  const isStageModel = path.length === 3 && path[0] === 'stages' && path[2] === 'model'
  if (isStageModel) return structuredClone(job.model) ?? startOf(job, ['model'])
  const filled = Job.safeParse({ ...job, corpus: {} }).data
  const value = path.reduce<unknown>((parent, key) => (isTree(parent) ? parent[key] : undefined), filled)
  if (Array.isArray(value)) return value
  return Object.fromEntries(
    Object.entries(isTree(value) ? value : {}).filter(([key]) => selectors.includes(key)),
  )
}

function assign(job: Tree, steps: readonly string[], value: unknown, setting: string): void {
  const descend = (parent: Tree, path: readonly string[]): void => {
    const step = steps[path.length]
    if (step === '__proto__') throw new InputError(`In ${quoted(setting)}, "__proto__" is no key of a job.`)
    for (const key of keysAt(parent, step, setting)) {
      if (path.length + 1 < steps.length) {
        if (!Object.hasOwn(parent, key) || !isTree(parent[key])) parent[key] = startOf(job, [...path, key])
        descend(parent[key] as Tree, [...path, key])
      } else if (value === null) {
        delete parent[key]
      } else {
        parent[key] = structuredClone(value)
      }
    }
  }
  descend(job, [])
}

/** Names and the corpus's paths, which may well look like numbers. */
function takesText(steps: readonly string[]): boolean {
  if (steps.at(-1) === 'name') return true
  return steps.length === 2 && steps[0] === 'corpus' && CorpusConfig.safeParse({ [steps[1]]: 'text' }).success
}

function fullPathOf(key: string, value: unknown): string[] {
  if (key === 'epochs') return ['stages', '*', 'epochs']
  // `features` is both a corpus key and a section of the job.
  if (corpusKeys.includes(key) && !(key in Job.shape && isTree(value))) return ['corpus', key]
  const steps = key.split('.')
  if (Object.hasOwn(Job.shape, steps[0])) return steps
  const nearest = nearestName(steps[0], [...corpusKeys, 'epochs', ...Object.keys(Job.shape)])
  throw new InputError(`Unknown job key ${quoted(steps[0])}. Did you mean "${nearest}"?`)
}

/**
 * A key is a dotted path such as `stages.mmi.criterion.amf`. A corpus key needs no `corpus.` in front, `epochs` sets
 * every stage's, and the value `null` removes a key.
 */
export function applySettings(job: unknown, settings: readonly string[]): unknown {
  // Through JSON, so that stages that share a YAML anchor no longer share one object.
  const changed = JSON.parse(JSON.stringify(job ?? {})) as unknown
  if (!isTree(changed)) return changed
  for (const setting of settings) {
    const match = /^([^=]+)=(.*)$/s.exec(setting)
    if (!match) throw new InputError(`The setting ${quoted(setting)} has no value. Write it as key=value.`)
    const parsed = parseValue(match[2])
    const steps = fullPathOf(match[1].trim(), parsed)
    assign(changed, steps, typeof parsed === 'number' && takesText(steps) ? match[2] : parsed, setting)
  }
  return changed
}
