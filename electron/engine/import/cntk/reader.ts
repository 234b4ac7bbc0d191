// A CNTK reader block as a job's corpus and reader settings.
import { isBlock } from '../../formats/cntk/config-syntax.ts'
import type { ConfigBlock, ConfigItem } from '../../formats/cntk/config.ts'
import { expected } from '../../formats/io/text.ts'
import { filesMatching } from '../../formats/lattice-files.ts'
import type { JobInput } from '../../schema/job/job.ts'
import type { ImportNotes } from './notes.ts'

type Corpus = JobInput['corpus']
type Reader = NonNullable<JobInput['reader']>

export interface ImportedReader {
  readonly corpus: Corpus
  readonly reader: Reader
  readonly mode: 'frames' | 'utterances' | 'truncated'
  /** CNTK's newer form, which counts minibatches in frames and not in channels. */
  readonly hasDeserializers: boolean
}

const innerBlocks = (block: ConfigBlock): ConfigBlock[] =>
  block.items.filter(({ written }) => isBlock(written.text)).map((item) => item.block())

/** Stream names become names of model inputs and outputs. */
const streamName = ({ name }: ConfigBlock): string => name.replace(/[^\w-]/g, '_').replace(/^(?![a-z])/i, 's')

function contextOf(stream: ConfigBlock): [number, number] | undefined {
  const item = stream.find('contextWindow')
  if (!item) return undefined
  const sizes = item.schedule()
  if (sizes.length === 2) return [sizes[0], sizes[1]]
  if (sizes.length > 2 || sizes[0] % 2 !== 1)
    throw expected('an odd contextWindow, or left:right', item.text(), item.written)
  return sizes[0] === 1 ? undefined : [(sizes[0] - 1) / 2, (sizes[0] - 1) / 2]
}

/** Marks keys that can only have the value that a job assumes. */
function accept(block: ConfigBlock, ...names: string[]): void {
  for (const name of names) block.own(name)?.text()
}

function featuresOf(
  stream: ConfigBlock,
  notes: ImportNotes,
): Pick<Corpus, 'featurePrefix'> & Pick<Reader, 'context' | 'dim'> & { features: string } {
  accept(stream, 'type')
  const context = contextOf(stream)
  // With a window, CNTK's dim is the size before stacking; without, after.
  const dim = stream.find('dim')?.number()
  return {
    features: notes.pathOf(stream.find('scpFile')) ?? '',
    featurePrefix: notes.pathOf(stream.find('prefixPathInSCP')),
    context,
    dim: context ? undefined : dim,
  }
}

function labelsOf(
  stream: ConfigBlock,
  notes: ImportNotes,
): Pick<Corpus, 'labels' | 'labelFiles' | 'states' | 'classes' | 'labelTargets'> {
  accept(stream, 'type', 'labelType', 'targetDim')
  const labelTargets = notes.pathOf(stream.find('labelToTargetMappingFile'))
  const classes = (stream.find('labelDim') ?? stream.own('dim'))?.number()
  return {
    labels: notes.pathOf(stream.own('mlfFile')),
    labelFiles: notes.pathOf(stream.own('mlfFileList')),
    states: notes.pathOf(stream.find('labelMappingFile')),
    classes: labelTargets ? undefined : classes,
    labelTargets,
  }
}

function latticesOf(item: ConfigItem, notes: ImportNotes): string {
  const pattern = notes.resolve(item.text())
  const matches = filesMatching(pattern)
  return matches.length > 1 ? pattern : notes.require(matches.at(0) ?? pattern)
}

function shufflingOf(reader: ConfigBlock, notes: ImportNotes): Pick<Reader, 'randomize' | 'window'> {
  const randomize = reader.find('randomize')
  const choice = randomize?.text().toLowerCase() ?? 'auto'
  const method = reader.find('readMethod')?.text().toLowerCase()
  if (['none', 'false', '0'].includes(choice) || method === 'none') return { randomize: 'none' }
  const size = ['auto', 'true'].includes(choice) ? reader.find('randomizationWindow') : randomize
  if (!size) {
    notes.leave(
      randomize ?? `${reader.path}.randomize`,
      'CNTK shuffles the whole corpus in memory; a job shuffles within reader.window frames.',
    )
  }
  return {
    randomize: method === 'rollingwindow' ? 'rolling' : 'block',
    window: size && Math.min(size.number(), 2 ** 31 - 1),
  }
}

function streamsOf(reader: ConfigBlock): ConfigBlock[] {
  const deserializers = reader.own('deserializers')?.blocks()
  if (!deserializers) return innerBlocks(reader)
  return deserializers.flatMap((deserializer) => {
    accept(deserializer, 'type', 'module')
    const input = deserializer.own('input')?.block()
    return input ? innerBlocks(input) : []
  })
}

export function importReader(item: ConfigItem, notes: ImportNotes): ImportedReader {
  const reader = item.block()
  const readerType = reader.own('readerType')?.text()
  const streams = streamsOf(reader)
  const having = (...keys: string[]): ConfigBlock[] =>
    streams.filter((stream) => keys.some((key) => stream.own(key)))
  const [mainInput, ...otherInputs] = having('scpFile')
  const [mainLabels, ...otherLabels] = having('mlfFile', 'mlfFileList')
  const [hmms] = having('phoneFile')
  const toc = having('denLatTocFile').at(0)?.own('denLatTocFile')
  if (!mainInput) throw expected('a reader of HTK features, with a scpFile', readerType, item.written)

  const { context, dim, ...features } = featuresOf(mainInput, notes)
  const corpus: Corpus = {
    ...features,
    ...(mainLabels && labelsOf(mainLabels, notes)),
    tying: notes.pathOf(hmms?.own('phoneFile')),
    transitions: notes.pathOf(hmms?.find('transPFile')),
    lattices: toc && latticesOf(toc, notes),
    latticePrefix: notes.pathOf(toc?.owner.find('prefixPathInToc')),
    unigram: notes.pathOf(reader.find('unigram')),
  }
  if (otherInputs.length > 0) {
    corpus.extraInputs = otherInputs.map((stream) => ({
      name: streamName(stream),
      ...featuresOf(stream, notes),
      pairByLine: true,
      expandToUtterance: stream.find('expandToUtterance')?.boolean(),
    }))
  }
  if (otherLabels.length > 0) {
    corpus.extraLabels = otherLabels.map((stream) => ({
      name: streamName(stream),
      ...labelsOf(stream, notes),
    }))
  }

  const hasDeserializers = reader.own('deserializers') !== undefined
  const truncated = reader.find('truncated')?.boolean() ?? false
  const frameMode = reader.find('frameMode')?.boolean() ?? !(hasDeserializers || truncated)
  if (frameMode && truncated)
    throw expected('frameMode=false with truncated=true', 'frameMode=true', item.written)
  return {
    corpus,
    reader: {
      context,
      dim,
      ...shufflingOf(reader, notes),
      maxUtteranceFrames: reader.find('maxUtteranceLength')?.number(),
      markBoundaries: mainLabels?.find('phoneBoundaries')?.boolean(),
      pageFolder: notes.pathOf(reader.find('pageFilePath')),
    },
    mode: frameMode ? 'frames' : truncated ? 'truncated' : 'utterances',
    hasDeserializers,
  }
}
