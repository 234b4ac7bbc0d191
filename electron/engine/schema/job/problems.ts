// Checks a job without touching any file, so the form can do it on every key press.
import { z } from 'zod'
import { topologyFacts } from '../run/hmm.ts'
import { factsOf } from './criterion.ts'
import { Job } from './job.ts'
import { ModelConfig, outputSubsampling } from './model.ts'
import type { StageConfig } from './stage.ts'

/** The keys that lead to a value of a job, such as `['stages', 0, 'epochs']`. */
export type KeyPath = readonly (string | number)[]

/** The `kind` of a model that an import could not translate. No job with it is valid, so the user has to choose. */
export const untranslated = 'untranslated'

export interface JobProblem {
  readonly path: KeyPath
  readonly message: string
}

export type JobCheck =
  | { readonly job: Job; readonly problems: readonly [] }
  | { readonly job?: undefined; readonly problems: readonly JobProblem[] }

function editDistance(a: string, b: string): number {
  let previous = [...Array<number>(b.length + 1).keys()]
  for (let row = 1; row <= a.length; row++) {
    const current = [row]
    for (let column = 1; column <= b.length; column++) {
      current[column] = Math.min(
        previous[column] + 1,
        current[column - 1] + 1,
        previous[column - 1] + Number(a[row - 1] !== b[column - 1]),
      )
    }
    previous = current
  }
  return previous[b.length]
}

export function nearestName(name: string, known: readonly string[]): string | undefined {
  const distance = (other: string): number =>
    editDistance(name.slice(0, 100).toLowerCase(), other.toLowerCase())
  return known.toSorted((a, b) => distance(a) - distance(b))[0]
}

const typeNames: Readonly<Record<string, string>> = {
  number: 'a number',
  int: 'a whole number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'keys with values',
}

function describeWrongType(expected: string, input: unknown): string {
  if (input === undefined) return 'This needs a value'
  if (input === null) return 'This is empty. Give it a value, or remove the key'
  const wanted = `Expected ${typeNames[expected] ?? expected}`
  if (typeof input !== 'string') return wanted
  const advice = /\d,\d/.test(input)
    ? '. Write decimals with a point, and a list with a space after each comma'
    : ''
  return `${wanted}, but found the text ${JSON.stringify(input.slice(0, 40))}${advice}`
}

/** zod's own wording, but for a value of the wrong type and an unknown key. */
const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.code === 'invalid_union' && (issue.input as { kind?: unknown } | null)?.kind === untranslated) {
    const kinds = ModelConfig.options.map(({ shape }) => shape.kind.value).join(', ')
    return `The imported config’s network could not be translated, so choose one: ${kinds}. For example, --set model.kind=dnn`
  }
  if (issue.code === 'invalid_type') return describeWrongType(issue.expected, issue.input)
  if (issue.code !== 'unrecognized_keys' || !(issue.inst instanceof z.ZodObject)) return undefined
  const known = Object.keys(issue.inst.shape)
  return issue.keys.map((key) => `Unknown key "${key}". Did you mean "${nearestName(key, known)}"?`).join(' ')
}

function* stageProblems(
  { corpus, model: jobModel }: Job,
  fromRecordings: boolean,
  stage: StageConfig,
  path: KeyPath,
): Generator<JobProblem> {
  const { criterion, minibatch, optimizer, model = jobModel } = stage
  const facts = factsOf(criterion)
  const { title } = facts
  if (facts.wholeUtterances && minibatch.mode !== 'utterances') {
    yield {
      path: [...path, 'minibatch', 'mode'],
      message: `${title} needs whole utterances: use the mode "utterances"`,
    }
  }
  if (
    optimizer.kind === 'sgd' &&
    optimizer.momentumAs !== 'time-constant' &&
    optimizer.momentum.some((value) => value >= 1)
  ) {
    yield { path: [...path, 'optimizer', 'momentum'], message: 'Momentum must be below 1' }
  }
  const rate = topologyFacts.chain.subsampling
  if (facts.hmms === 'own' && model.kind !== 'module' && outputSubsampling(model) !== rate) {
    yield {
      path: stage.model ? [...path, 'model'] : ['model'],
      message: `${title} scores every third frame: give the model a subsampling of ${rate}, without fullRate`,
    }
  }
  const hasLabels = Boolean(corpus.labels ?? corpus.labelFiles)
  if (
    criterion.kind === 'ctc' &&
    criterion.delay !== undefined &&
    (!hasLabels || criterion.targets === 'transcripts')
  ) {
    yield {
      path: [...path, 'criterion', 'delay'],
      message: 'A delay is measured from frame labels: give corpus.labels and take the targets from them',
    }
  }
  // From recordings, the job makes its own HMMs, alignments and lattices.
  const needs: (keyof Job['corpus'])[] = []
  if (fromRecordings) {
    if (facts.classes === 'states' && !hasLabels) needs.push('lexicon')
  } else if (criterion.kind === 'ctc') {
    if (criterion.targets === 'transcripts' || !hasLabels)
      needs.push(criterion.targets === 'frame-labels' ? 'labels' : 'transcripts')
  } else {
    if (facts.hmms === 'own') needs.push('train')
    else if (!hasLabels) needs.push('labels')
    if (facts.hmms === 'of-labels' && !corpus.kaldiModel) needs.push('states', 'tying', 'transitions')
    if (facts.lattices) needs.push('lattices')
  }
  for (const key of needs) if (!corpus[key]) yield { path: ['corpus', key], message: `${title} needs this` }
}

/** A job that names no corpus yet, as a recipe does, is taken to want recordings if it says how to make features. */
export function takesRecordings({ corpus, features }: { corpus?: unknown; features?: unknown }): boolean {
  const given = (corpus ?? {}) as Partial<Job['corpus']>
  return Boolean(given.train ?? (features && !given.features))
}

function* problemsAcrossKeys(job: Job, fromRecordings: boolean): Generator<JobProblem> {
  const { features, train } = job.corpus
  if (!features && !train)
    yield fromRecordings
      ? { path: ['corpus', 'train'], message: 'Give the recordings to train on' }
      : { path: ['corpus', 'features'], message: 'Give features, or recordings as corpus.train' }
  if (features && train)
    yield { path: ['corpus', 'train'], message: 'Give either features or recordings, not both' }
  for (const [index, stage] of job.stages.entries()) {
    // Names are also folder names, which ignore case on some systems.
    if (job.stages.findIndex(({ name }) => name.toLowerCase() === stage.name.toLowerCase()) < index) {
      yield { path: ['stages', index, 'name'], message: 'Another stage has this name' }
    }
    yield* stageProblems(job, fromRecordings, stage, ['stages', index])
  }
}

/** Fills in a job's defaults, or lists what is wrong with it: at most one problem a key. */
export function checkJob(input: unknown): JobCheck {
  const parsed = Job.safeParse(input, { error: wording })
  const all: JobProblem[] = parsed.success
    ? [...problemsAcrossKeys(parsed.data, takesRecordings(input as object))]
    : parsed.error.issues.map((issue) => ({
        path: [
          ...(issue.path as KeyPath),
          ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []),
        ],
        message: issue.message,
      }))
  const problems = all.filter(
    ({ path }, index) => all.findIndex((other) => other.path.join('.') === path.join('.')) === index,
  )
  return parsed.success && problems.length === 0 ? { job: parsed.data, problems: [] } : { problems }
}
