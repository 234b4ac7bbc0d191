// Opens a corpus: matches its lists by key, and decides which utterances can be used. Features are not read.
import { quoted } from '../../formats/io/text.ts'
import { NameTable } from '../../formats/io/number-list.ts'
import { InputError } from '../../schema/errors.ts'
import { labelSegmentsOf, trimAlignment } from '../labels/alignments.ts'
import { type Candidate, matchKeys, reconcileLengths } from './candidates.ts'
import type { CorpusRequest, InputStream, LabelStream, SkippedUtterance } from '../corpus-types.ts'
import { applyCorrections } from '../corrections/apply.ts'
import { openTokenizer, whyTargetCannotFit, withBlank } from '../labels/ctc-targets.ts'
import type { MatrixEntry } from '../../formats/matrix-files.ts'
import { readInputs } from '../input-streams.ts'
import { type LabelTable, readLabelTables } from '../labels/label-streams.ts'
import { closePages, createPages, getRecord, type Pages, putRecord } from './page-store.ts'
import { readTranscripts } from '../../formats/transcripts.ts'
import { explain } from '../../schema/skip-cause.ts'
import { skipHeldOut } from './held-out.ts'

/** All that is known of a corpus without reading its features. Plain data, so that a worker can take it over. */
export interface CorpusIndex {
  readonly request: CorpusRequest
  readonly keys: readonly string[]
  readonly frames: Int32Array
  readonly inputs: readonly InputStream[]
  /** [input][utterance] */
  readonly features: readonly (readonly MatrixEntry[])[]
  readonly labelStreams: readonly LabelStream[]
  readonly pages: Pages
  /** For each stream of frame labels, the address in `pages` of each utterance's alignment. */
  readonly alignments: readonly Float64Array[]
  /** For a stream of Kaldi alignments, the class of each transition-id. */
  readonly classOfValue: readonly (Int32Array | null)[]
  /** Addresses of each utterance's words, as vocabulary numbers; -1 if it has no transcript. */
  readonly transcripts: Float64Array
  /** Addresses of CTC targets from transcripts: the labels, then the word of each. Otherwise -1. */
  readonly targets: Float64Array
  /** Words and unit names. */
  readonly vocabulary: readonly string[]
}

export interface IndexedCorpus {
  readonly index: CorpusIndex
  readonly skipped: readonly SkippedUtterance[]
  readonly notes: readonly string[]
  /** What is wrong with each listed feature file that is missing or damaged. Its utterance is among the skipped. */
  readonly unreadable: readonly string[]
}

/** The keys that have a lattice, for a request that needs them. */
export interface LatticeKeys {
  has(key: string): boolean
}

export function indexCorpus(request: CorpusRequest, lattices: LatticeKeys | null): IndexedCorpus {
  const pages = createPages(request.reader.pageFolder)
  try {
    return buildIndex(request, lattices, pages)
  } catch (error) {
    closePages(pages)
    throw error
  }
}

function buildIndex(request: CorpusRequest, lattices: LatticeKeys | null, pages: Pages): IndexedCorpus {
  const { corpus, reader, needs } = request
  checkStreamNames(request)
  const vocabulary = new NameTable()
  const { inputs, candidates, unreadable } = readInputs(request)
  skipHeldOut(candidates, request)

  const hasFrameLabels = needs !== 'nothing' && needs !== 'ctc-transcripts'
  const notes: string[] = []
  const tables = hasFrameLabels ? readLabelTables(request, pages, vocabulary, notes) : []
  for (const table of tables) attachLabels(candidates, table)
  if (corpus.transcripts && needs !== 'nothing')
    attachTranscripts(candidates, corpus.transcripts, needs === 'ctc-transcripts' && !corpus.train)
  const names = { vocabulary: vocabulary.names, classNames: tables.at(0)?.stream.classNames ?? [] }
  notes.push(...applyCorrections(candidates, request, pages, names))
  notes.push(...reconcileLengths(candidates, reader.lengthTolerance))
  if (lattices) requireLattices(candidates, lattices, corpus.lattices as string)

  let labelStreams = tables.map((table) => table.stream)
  if (needs === 'ctc-transcripts') labelStreams = [attachTranscriptTargets(candidates, request, pages)]
  if (needs === 'ctc-frame-labels')
    labelStreams[0] = checkFrameLabelTargets(candidates, request, tables[0], pages)
  for (const candidate of candidates) {
    if (request.wholeUtterances && candidate.frames > reader.maxUtteranceFrames) {
      candidate.skip ??= { kind: 'tooLong', mostFrames: reader.maxUtteranceFrames }
    }
  }

  const usable = candidates.filter(({ skip }) => !skip)
  const index: CorpusIndex = {
    request,
    keys: usable.map(({ key }) => key),
    frames: Int32Array.from(usable, ({ frames }) => frames),
    inputs,
    features: inputs.map((_, input) => usable.map(({ features }) => features[input])),
    labelStreams,
    pages,
    alignments: tables.map((_, stream) => Float64Array.from(usable, ({ alignments }) => alignments[stream])),
    classOfValue: tables.map((table) => table.classOfValue),
    transcripts: Float64Array.from(usable, ({ words }) =>
      words
        ? putRecord(
            pages,
            words.map((word) => vocabulary.idOf(word)),
          )
        : -1,
    ),
    targets: Float64Array.from(usable, ({ target }) => target ?? -1),
    vocabulary: vocabulary.names,
  }
  const skipped = candidates.flatMap(({ key, frames, features, skip }) =>
    skip ? { key, frames: features.length > 0 ? frames : undefined, ...explain(skip) } : [],
  )
  return { index, skipped, notes, unreadable }
}

function checkStreamNames({ corpus: { extraInputs = [], extraLabels = [] } }: CorpusRequest): void {
  const names = ['features', 'labels', ...[...extraInputs, ...extraLabels].map(({ name }) => name)]
  const repeated = names.find((name, at) => names.indexOf(name) !== at)
  if (repeated) {
    throw new InputError(
      `Two streams are named ${quoted(repeated)}. Rename one; "features" and "labels" are taken by the main streams.`,
    )
  }
}

function attachLabels(candidates: readonly Candidate[], table: LabelTable): void {
  const { name } = table.stream
  const what = name === 'labels' ? 'labels' : `${quoted(name)} labels`
  matchKeys(candidates, table.keys, table.file).forEach((entry, at) => {
    const candidate = candidates[at]
    if (entry === undefined) candidate.skip ??= { kind: 'missingStream', stream: what }
    else if (table.frames[entry] === 0) candidate.skip ??= { kind: 'emptyStream', stream: what }
    else candidate.lengths.push([what, table.frames[entry]])
    candidate.alignments.push(entry === undefined ? -1 : table.addresses[entry])
  })
}

function attachTranscripts(candidates: readonly Candidate[], file: string, required: boolean): void {
  const transcripts = readTranscripts(file)
  const keys = transcripts.map(({ key }) => key)
  matchKeys(candidates, keys, required ? file : null).forEach((entry, at) => {
    if (entry !== undefined) candidates[at].words = transcripts[entry].words
  })
}

function requireLattices(candidates: readonly Candidate[], lattices: LatticeKeys, file: string): void {
  const missing = candidates.filter(({ key }) => !lattices.has(key))
  if (missing.length === candidates.length) {
    throw new InputError(
      `0 of ${candidates.length} matched: there is no lattice for a key such as ${quoted(candidates[0].key)}. Use the lattices of these features.`,
      { file },
    )
  }
  for (const candidate of missing) candidate.skip ??= { kind: 'noLattice' }
}

function attachTranscriptTargets(
  candidates: readonly Candidate[],
  request: CorpusRequest,
  pages: Pages,
): LabelStream {
  if (!request.corpus.transcripts) {
    throw new InputError('CTC needs transcripts or frame labels. Set corpus.transcripts or corpus.labels.')
  }
  const tokenizer = openTokenizer(request, [...new Set(candidates.flatMap(({ words }) => words ?? []))])
  const blank = tokenizer.stream.ctc?.blank ?? -1
  for (const candidate of candidates) {
    const target = candidate.words && tokenizer.targetOf(candidate.words)
    if (!target || 'reason' in target) {
      candidate.skip ??= target?.cause ?? { kind: 'noTranscript' }
      continue
    }
    candidate.skip ??= whyTargetCannotFit(target.labels, candidate.frames, blank, request.subsampling)
    candidate.words = target.words
    candidate.target = putRecord(pages, [...target.labels, ...target.wordOfLabel])
  }
  return tokenizer.stream
}

function checkFrameLabelTargets(
  candidates: readonly Candidate[],
  request: CorpusRequest,
  table: LabelTable,
  pages: Pages,
): LabelStream {
  const { classNames, blank } = withBlank(table.stream.classNames, table.stream.ctc?.blank ?? request.blank)
  if (table.stream.targets) {
    throw new InputError('CTC cannot use a label-to-target map. Unset corpus.labelTargets.')
  }
  for (const candidate of candidates) {
    if (candidate.skip) continue
    const record = trimAlignment(getRecord(pages, candidate.alignments[0]), candidate.frames)
    const { labels } = labelSegmentsOf(record, table.classOfValue)
    candidate.skip = whyTargetCannotFit(labels, candidate.frames, blank, request.subsampling)
  }
  return {
    ...table.stream,
    count: classNames.length,
    classNames,
    ctc: { blank, unit: 'states', separator: null },
  }
}
