// The frame label streams of a corpus: their classes, and every alignment, parsed once into the page store.
import { readLabelTargets } from '../../formats/cntk/label-targets.ts'
import type { NameTable } from '../../formats/io/number-list.ts'
import { listedPathResolver } from '../../formats/io/paths.ts'
import { quoted, readLines } from '../../formats/io/text.ts'
import { readTransitionModel } from '../../formats/kaldi/transition-model.ts'
import { uniqueKeys } from '../../formats/keys.ts'
import { labelListOf, readLabelList } from '../../formats/label-list.ts'
import { readArpa } from '../../formats/arpa.ts'
import type { ExtraLabelsConfig } from '../../schema/job/corpus.ts'
import { InputError } from '../../schema/errors.ts'
import { alignmentsIn, type AlignmentContext } from './alignment-files.ts'
import type { CorpusRequest, LabelStream } from '../corpus-types.ts'
import { kaldiPhoneNames } from '../lattices/source.ts'
import { type Pages, putRecord } from '../index/page-store.ts'

export interface LabelTable {
  readonly stream: LabelStream
  /** For messages. */
  readonly file: string
  readonly keys: readonly string[]
  readonly frames: readonly number[]
  readonly addresses: readonly number[]
  readonly classOfValue: Int32Array | null
}

const mostClasses = 2 ** 24

/** Every label stream's settings in one shape, the main stream first. */
export function labelConfigsOf({ corpus }: CorpusRequest): ExtraLabelsConfig[] {
  const { labels, labelFiles, states, classes, labelTargets, priors, extraLabels = [] } = corpus
  return [
    { name: 'labels', weight: 1, labels, labelFiles, states, classes, labelTargets, priors },
    ...extraLabels,
  ]
}

export function readLabelTables(
  request: CorpusRequest,
  pages: Pages,
  vocabulary: NameTable,
  notes: string[],
): LabelTable[] {
  const { kaldiModel, unigram, labelTimeUnit, train } = request.corpus
  const times = {
    period: request.reader.frameShiftMs * 10_000,
    // Labels that are made from recordings are our own.
    timeUnit: train ? undefined : labelTimeUnit,
    note: (text: string) => notes.push(`${text} corpus.labelTimeUnit changes that.`),
  }
  return labelConfigsOf(request).map((config, stream) => {
    const isMain = stream === 0
    const context = {
      vocabulary,
      times,
      transitions: isMain && kaldiModel ? readTransitionModel(kaldiModel) : undefined,
      phoneNames: kaldiModel ? kaldiPhoneNames(kaldiModel, request.corpus.kaldiPhones) : undefined,
      wordList: isMain && unigram ? new Set(readArpa(unigram, 1).words) : undefined,
    }
    return readLabelTable(config, request.labelStreams?.[stream], context, pages)
  })
}

function filesOf({ name, labels, labelFiles }: ExtraLabelsConfig): string[] {
  if (labels && !labelFiles) return [labels]
  if (labels || !labelFiles) {
    const where = name === 'labels' ? 'the corpus' : `the label stream ${quoted(name)}`
    throw new InputError(`Frame labels are needed. Set either labels or labelFiles in ${where}.`)
  }
  const resolve = listedPathResolver(labelFiles)
  return Array.from(readLines(labelFiles, { asWritten: true }), ({ text }) => resolve(text))
}

function readLabelTable(
  config: ExtraLabelsConfig,
  given: LabelStream | undefined,
  shared: Omit<AlignmentContext, 'list' | 'classes'>,
  pages: Pages,
): LabelTable {
  const files = filesOf(config)
  const list = config.states ? readLabelList(config.states) : undefined
  const known = list?.names.length ?? shared.transitions?.pdfs
  if (known !== undefined && (config.classes ?? known) < known) {
    throw new InputError(
      `classes is ${config.classes}, but the labels have ${known}. Raise it, or leave it out.`,
    )
  }
  const context = { ...shared, list, classes: given?.count ?? config.classes ?? known ?? mostClasses }
  const keys: string[] = []
  const frames: number[] = []
  const addresses: number[] = []
  const requireUnique = uniqueKeys()
  let highest = -1
  let classOfValue: Int32Array | null | undefined
  for (const file of files) {
    for (const alignment of alignmentsIn(file, context)) {
      if (files.length > 1) requireUnique(alignment.key, { file })
      if (classOfValue !== undefined && classOfValue !== alignment.classOfValue) {
        throw new InputError('one stream cannot mix MLFs with Kaldi alignments. List one kind.', { file })
      }
      classOfValue = alignment.classOfValue
      highest = Math.max(highest, alignment.highestClass)
      keys.push(alignment.key)
      frames.push(alignment.frames)
      addresses.push(putRecord(pages, alignment.record))
    }
  }
  const count = config.classes ?? known ?? highest + 1
  const classNames = Array.from(
    { length: count },
    (_, id) => list?.names[id] ?? `${shared.transitions ? 'pdf' : ''}${id}`,
  )
  if (config.labelTargets && !list) {
    throw new InputError('a label-to-target map needs the label list. Set states.', {
      file: config.labelTargets,
    })
  }
  const targets = config.labelTargets
    ? readLabelTargets(config.labelTargets, labelListOf(classNames))
    : undefined
  const stream = given ?? { name: config.name, count, classNames, weight: config.weight, targets }
  return {
    stream,
    file: config.labelFiles ?? files[0],
    keys,
    frames,
    addresses,
    classOfValue: classOfValue ?? null,
  }
}
