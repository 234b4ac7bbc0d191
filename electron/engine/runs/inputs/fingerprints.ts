// What a job's inputs hold, in a form that can be compared later.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { listCorpus } from '../../corpus/layouts/list-corpus.ts'
import { detectFormat } from '../../formats/detect.ts'
import { isFile, isFolder, listedPathResolver } from '../../formats/io/paths.ts'
import { readLines } from '../../formats/io/text.ts'
import { filesMatching, openWordLattices } from '../../formats/lattice-files.ts'
import { readScp } from '../../formats/scp.ts'
import { isUserError } from '../../schema/errors.ts'
import { factsOf } from '../../schema/job/criterion.ts'
import type { Job } from '../../schema/job/job.ts'
import type { StageConfig } from '../../schema/job/stage.ts'

/** A line of inputs.jsonl. */
export const Fingerprint = z.object({
  /** The job's key, such as `corpus.lexicon`. */
  input: z.string(),
  /** An `utterance` is a corpus's words, speaker and times for one key. */
  kind: z.enum(['file', 'utterance']),
  /** An utterance's key, or a file's path from the input's own. */
  name: z.string(),
  digest: z.string(),
  /** A file's size and time. While they stay, the file is not read again. */
  stamp: z.string().optional(),
})
export type Fingerprint = z.output<typeof Fingerprint>

/** A path of a job. */
export interface Input {
  readonly key: string
  readonly location: string
  readonly holds: 'recordings' | 'features' | 'lattices' | 'list' | 'itself'
  /** Joined in front of the paths that it lists. */
  readonly prefix?: string
}

const contents: Readonly<Record<string, Input['holds']>> = {
  train: 'recordings',
  dev: 'recordings',
  features: 'features',
  devFeatures: 'features',
  lattices: 'lattices',
  devLattices: 'lattices',
  labelFiles: 'list',
  ...Object.fromEntries(
    'labels devLabels states labelTargets priors mean inverseDeviation tying transitions kaldiModel unigram transcripts devTranscripts tokens lexicon lm'
      .split(' ')
      .map((key) => [key, 'itself']),
  ),
}

function inputsIn(section: string, keys: Readonly<Record<string, unknown>>): Input[] {
  return Object.entries(contents).flatMap(([name, holds]) => {
    const location = keys[name]
    const prefix = keys[holds === 'lattices' ? 'latticePrefix' : 'featurePrefix'] as string | undefined
    return typeof location === 'string' ? { key: `${section}.${name}`, location, holds, prefix } : []
  })
}

/** What a stage reads. What only a later stage reads may be mended until that one begins. */
export function inputsOf({ corpus, model: ofJob }: Job, { name, criterion, model }: StageConfig): Input[] {
  const { hmms, lattices } = factsOf(criterion)
  const unread = {
    ...(hmms === 'none' && { tying: undefined, transitions: undefined }),
    ...(!lattices && { lattices: undefined, devLattices: undefined }),
  }
  const [key, config] = model ? [`stages.${name}.model.path`, model] : ['model.path', ofJob]
  return [
    ...inputsIn('corpus', { ...corpus, ...unread }),
    ...(['extraInputs', 'extraLabels'] as const).flatMap((list) =>
      (corpus[list] ?? []).flatMap((stream) => inputsIn(`corpus.${list}.${stream.name}`, stream)),
    ),
    ...(config.kind === 'module' ? [{ key, location: config.path, holds: 'itself' } as const] : []),
  ]
}

const block = Buffer.allocUnsafe(1 << 18)
/** Of a larger file, this many blocks are read, evenly spread. */
const mostBlocks = 1024

const shortDigest = (hash: ReturnType<typeof createHash>): string => hash.digest('base64url').slice(0, 22)

function digestOfFile(file: string, size: number): string {
  const hash = createHash('sha256').update(`${size}\n`)
  const step = Math.max(block.length, Math.floor((size - block.length) / (mostBlocks - 1)))
  const descriptor = fs.openSync(file, 'r')
  try {
    for (let at = 0; at < size; at += step)
      hash.update(block.subarray(0, fs.readSync(descriptor, block, 0, block.length, at)))
  } finally {
    fs.closeSync(descriptor)
  }
  return shortDigest(hash)
}

/** A list that cannot be read names nothing here. Whoever needs it says what is wrong. */
function listed<Item>(list: () => readonly Item[]): readonly Item[] {
  try {
    return list()
  } catch (error) {
    if (isUserError(error)) return []
    throw error
  }
}

function filesListedIn({ location, holds, prefix }: Input): readonly string[] {
  if (holds === 'list') {
    const resolve = listedPathResolver(location)
    return Array.from(readLines(location, { asWritten: true }), ({ text }) => resolve(text))
  }
  if (holds === 'features' && ['htk-scp', 'kaldi-scp', 'label-list', 'text'].includes(detectFormat(location)))
    return readScp(location, { prefix, allowDuplicateKeys: true }).entries.map((entry) => entry.path)
  return holds === 'lattices' ? openWordLattices(location, prefix).map(({ file }) => file) : []
}

/** Gives the fingerprint that was taken before, if there is one. */
export type Recall = (kind: Fingerprint['kind'], name: string) => Fingerprint | undefined

export function fileOf({ location }: Input, name: string): string {
  return path.resolve(location, name)
}

/** Of all that is there of an input. */
export function* fingerprintsOf(
  input: Input,
  recall: Recall,
  onProgress: (share: number) => void,
): Generator<Fingerprint> {
  const { key, location, holds } = input
  const utterances =
    holds === 'recordings'
      ? listed(() => listCorpus(location, key === 'corpus.dev' ? 'dev' : 'train').utterances)
      : []
  for (const { key: name, words, speaker, channel, start, end } of utterances) {
    const digest = shortDigest(
      createHash('sha256').update(JSON.stringify([words, speaker, channel, start, end])),
    )
    yield { input: key, kind: 'utterance', name, digest }
  }
  // A manifest counts by what it says of its utterances.
  const own =
    holds === 'recordings' || isFolder(location)
      ? []
      : isFile(location)
        ? [location]
        : filesMatching(location)
  const files = [
    ...new Set([...own, ...utterances.map(({ file }) => file), ...listed(() => filesListedIn(input))]),
  ]
  for (const [index, file] of files.entries()) {
    onProgress(index / files.length)
    const name = path.relative(location, file)
    yield* listed(() => {
      const { size, mtimeMs } = fs.statSync(file)
      const [stamp, before] = [`${size} ${mtimeMs}`, recall('file', name)]
      const digest = before?.stamp === stamp ? before.digest : digestOfFile(file, size)
      return [{ input: key, kind: 'file', name, digest, stamp } as const]
    })
  }
}
