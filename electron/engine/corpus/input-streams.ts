// The feature streams of a corpus, paired up by utterance.
import { basename } from 'node:path/posix'
import { quoted } from '../formats/io/text.ts'
import type { CorpusConfig, ExtraInputConfig } from '../schema/job/corpus.ts'
import { InputError } from '../schema/errors.ts'
import { type Candidate, matchKeys } from './index/candidates.ts'
import type { CorpusRequest, InputStream } from './corpus-types.ts'
import { type MatrixEntry, openMatrices, type UnreadableEntry } from '../formats/matrix-files.ts'
import { stackedFrames } from '../schema/job/reader.ts'
import { openIdentities } from './identities.ts'

/** Every feature stream's settings in one shape, the main stream first. */
export function inputConfigsOf({ corpus, reader }: CorpusRequest): ExtraInputConfig[] {
  const { features, featurePrefix, mean, inverseDeviation, extraInputs = [] }: CorpusConfig = corpus
  if (!features)
    throw new InputError('The corpus has no features. Set corpus.features, or corpus.train for recordings.')
  const { context, dim } = reader
  const main = {
    name: 'features',
    features,
    featurePrefix,
    mean,
    inverseDeviation,
    context,
    dim,
    expandToUtterance: false,
  }
  return [main, ...extraInputs]
}

type Listed = MatrixEntry | UnreadableEntry

export function readInputs(request: CorpusRequest): {
  inputs: InputStream[]
  candidates: Candidate[]
  unreadable: string[]
} {
  const configs = inputConfigsOf(request)
  const lists = configs.map((config, input) => listFeatures(config, input > 0))
  const idOf = openIdentities(request.corpus, request.set ?? 'train')
  const candidates = lists[0].entries.map(({ key }): Candidate => ({
    key,
    id: idOf(key),
    frames: 0,
    features: [],
    lengths: [],
    alignments: [],
  }))
  configs.forEach((config, input) => {
    const { entries } = lists[input]
    const what = input === 0 ? 'features' : `${quoted(config.name)} features`
    // When writing, CNTK takes a later stream of single frames for i-vectors without being told.
    const repeats =
      config.expandToUtterance ||
      (input > 0 &&
        request.needs === 'nothing' &&
        entries.every((entry) => 'reason' in entry || entry.frames === 1))
    const paired = input === 0 ? entries : pairEntries(candidates, entries, config)
    paired.forEach((entry, at) => {
      const candidate = candidates[at]
      if (entry && 'reason' in entry)
        candidate.skip ??= { kind: 'unreadableStream', stream: what, detail: entry.reason }
      else if (!entry || entry.frames === 0) candidate.skip ??= { kind: 'missingStream', stream: what }
      else {
        if (repeats && entry.frames !== 1) {
          throw new InputError(
            `${quoted(entry.key)} has ${entry.frames} frames, but expandToUtterance needs exactly one. Turn it off for ${quoted(config.name)}.`,
            { file: config.features },
          )
        }
        candidate.features.push(entry)
        if (input === 0) candidate.frames = entry.frames
        else if (!repeats) candidate.lengths.push([what, entry.frames])
      }
    })
  })
  return {
    inputs: configs.map((config, input) => describeInput(config, lists[input].dim)),
    candidates,
    unreadable: lists.flatMap(({ entries }) =>
      entries.flatMap((entry) => ('reason' in entry ? entry.reason : [])),
    ),
  }
}

/** A list's entries in its order, all of one kind. */
function listFeatures(
  { features: file, featurePrefix: prefix }: ExtraInputConfig,
  allowDuplicateKeys: boolean,
): { entries: Listed[]; dim: number } {
  const { entries, unreadable } = openMatrices(file, { prefix, allowDuplicateKeys })
  const first = entries.find(({ frames }) => frames > 0)
  if (!first && unreadable.length > 0) throw new InputError(unreadable[0].reason)
  if (!first) throw new InputError('lists no features. Check the path.', { file })
  const firstHtk = entries.find(({ store }) => store.format === 'htk') ?? first
  const requireSame = (
    entry: MatrixEntry,
    model: MatrixEntry,
    describe: (entry: MatrixEntry) => string,
  ): void => {
    if (describe(entry) === describe(model)) return
    throw new InputError(
      `${quoted(entry.key)} has ${describe(entry)}, but ${quoted(model.key)} has ${describe(model)}. Make all features of a stream alike.`,
      { file },
    )
  }
  for (const entry of entries) {
    if (entry.frames > 0) requireSame(entry, first, ({ dim }) => `${dim} values a frame`)
    if (entry.store.format === 'htk') requireSame(entry, firstHtk, describeKind)
  }
  return { entries: [...entries, ...unreadable].sort((a, b) => a.index - b.index), dim: first.dim }
}

function describeKind({ store }: MatrixEntry): string {
  return store.format === 'htk'
    ? `${store.header.kind} every ${store.header.period / 10_000} ms`
    : store.format
}

/** Undefined for a name that two keys share. */
function placesByName(keys: readonly string[]): Map<string, number | undefined> {
  const places = new Map<string, number | undefined>()
  keys.forEach((key, at) => places.set(basename(key), places.has(basename(key)) ? undefined : at))
  return places
}

/** By key or, as `mfc/u1` with `plp/u1`, by the file's name. By line, as CNTK does, only where that is asked for. */
function pairEntries(
  candidates: readonly Candidate[],
  entries: readonly Listed[],
  { features: file, name, pairByLine }: ExtraInputConfig,
): readonly (Listed | undefined)[] {
  const keys = entries.map(({ key }) => key)
  const pairedAt = (places: readonly (number | undefined)[]): (Listed | undefined)[] | undefined =>
    places.some((place) => place !== undefined) ? places.map((place) => entries[place ?? -1]) : undefined
  const [ownNames, names] = [placesByName(candidates.map(({ key }) => key)), placesByName(keys)]
  const paired =
    pairedAt(matchKeys(candidates, keys, null)) ??
    (pairByLine && entries.length === candidates.length ? entries : undefined) ??
    pairedAt(
      candidates.map(({ key }) =>
        ownNames.get(basename(key)) === undefined ? undefined : names.get(basename(key)),
      ),
    )
  if (paired) return paired
  const wayOut =
    entries.length === candidates.length
      ? `. Make the keys agree or, if the lines are in the same order, set pairByLine for ${quoted(name)}.`
      : `, and ${entries.length} lines cannot be paired with ${candidates.length}. Make the keys agree.`
  throw new InputError(
    `0 of ${candidates.length} matched by key (${quoted(candidates[0].key)} against ${quoted(keys[0])})${wayOut}`,
    { file },
  )
}

function describeInput(config: ExtraInputConfig, frameDim: number): InputStream {
  const { name, dim, expandToUtterance, features: file } = config
  let { context } = config
  if (dim !== undefined && context[0] + context[1] === 0 && (dim / frameDim) % 2 === 1) {
    const side = (dim / frameDim - 1) / 2
    context = [side, side]
  }
  const stacked = stackedFrames(context)
  if (dim !== undefined && dim !== stacked * frameDim) {
    const rule =
      stacked > 1
        ? `${stacked} stacked frames make ${stacked * frameDim}`
        : 'it must be an odd multiple of that'
    throw new InputError(
      `dim is ${dim}, but these features have ${frameDim} values a frame, and ${rule}. Correct dim, or leave it out.`,
      { file },
    )
  }
  if (expandToUtterance && stacked > 1) {
    throw new InputError(
      `The input ${quoted(name)} has both expandToUtterance and a context. Drop one of them.`,
    )
  }
  return { name, dim: stacked * frameDim, frameDim, context, expandToUtterance }
}
