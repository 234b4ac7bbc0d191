// MLFs, Kaldi alignments and CNTK's text labels, each turned into the records of alignments.ts.
import { textLabelSequences } from '../../formats/cntk/text-labels.ts'
import { classOfSegment, contiguousFrames, type MlfEntry, mlfEntries } from '../../formats/htk/mlf.ts'
import type { TimeOptions } from '../../formats/htk/time-unit.ts'
import { detectFormat } from '../../formats/detect.ts'
import type { NameTable } from '../../formats/io/number-list.ts'
import { quoted } from '../../formats/io/text.ts'
import { kaldiIntVectors } from '../../formats/kaldi/int-vectors.ts'
import type { TransitionModel } from '../../formats/kaldi/transition-model.ts'
import type { LabelList } from '../../formats/label-list.ts'
import { InputError, type Place } from '../../schema/errors.ts'
import { kaldiPhoneName } from '../lattices/kaldi-family.ts'
import { segmentField, segmentWidth, unmarked } from './alignments.ts'

export interface AlignmentContext {
  readonly list: LabelList | undefined
  /** Class ids must be below this. */
  readonly classes: number
  readonly vocabulary: NameTable
  readonly times: TimeOptions
  /** Without it, Kaldi's integers are class ids already. */
  readonly transitions: TransitionModel | undefined
  /** Of Kaldi's phones, by id. */
  readonly phoneNames?: readonly string[]
  /** The unigram's words. */
  readonly wordList: ReadonlySet<string> | undefined
}

export interface ParsedAlignment {
  readonly key: string
  readonly frames: number
  readonly record: readonly number[]
  readonly highestClass: number
  readonly classOfValue: Int32Array | null
}

export function* alignmentsIn(file: string, context: AlignmentContext): Generator<ParsedAlignment> {
  const format = detectFormat(file)
  if (format === 'cntk-text-labels') {
    for (const { key, classes, boundaries } of textLabelSequences(file)) {
      const marked = new Set(boundaries)
      yield fromFrames(key, classes, { ...context, transitions: undefined }, file, (frame) =>
        marked.has(frame),
      )
    }
  } else if (format === 'kaldi-int-vectors' || format === 'kaldi-scp') {
    for (const { key, values } of kaldiIntVectors(file))
      yield fromFrames(key, values, context, file, () => false)
  } else {
    for (const entry of mlfEntries(file, context.times)) yield fromMlf(entry, context)
  }
}

function outsideClasses(key: string, id: number, classes: number, place: Place): InputError {
  return new InputError(
    `${quoted(key)} has class ${id}, but classes run from 0 to ${classes - 1}. Use the labels and the class list of one model.`,
    place,
  )
}

function fromMlf(
  entry: MlfEntry,
  { list, classes, vocabulary, wordList }: AlignmentContext,
): ParsedAlignment {
  const { key, file, segments } = entry
  const frames = segments.length > 0 ? contiguousFrames(entry) : 0
  const mark = (name: string | undefined): number => (name === undefined ? unmarked : vocabulary.idOf(name))
  const words = wordList ? wordsUnderUnigram(entry, wordList) : undefined
  const record: number[] = []
  let highestClass = -1
  segments.forEach((segment, at) => {
    const id = classOfSegment(entry, segment, list)
    if (id >= classes) throw outsideClasses(key, id, classes, { file, line: segment.line })
    highestClass = Math.max(highestClass, id)
    record.push(id, segment.end - segment.start, mark(segment.unit), mark(words ? words[at] : segment.word))
  })
  return { key, frames, record, highestClass, classOfValue: null }
}

/** Each segment's word mark, with silence at either end renamed to the sentence marks that the list has. */
function wordsUnderUnigram(entry: MlfEntry, wordList: ReadonlySet<string>): (string | undefined)[] {
  const words = entry.segments.map(({ word }) => word)
  const isWord = (word: string | undefined): boolean => word !== undefined
  if (words.length > 0 && !words.some(isWord)) {
    throw new InputError(
      `${quoted(entry.key)} marks no words, which corpus.unigram needs. Unset it, or align with words.`,
      entry,
    )
  }
  const rename = (at: number, mark: string): void => {
    if (words[at] === '!silence' && wordList.has(mark)) words[at] = mark
  }
  rename(words.findIndex(isWord), '!sent_start')
  rename(words.findLastIndex(isWord), '!sent_end')
  return words
}

function fromFrames(
  key: string,
  values: Int32Array,
  { classes, transitions, phoneNames, vocabulary }: AlignmentContext,
  file: string,
  isBoundary: (frame: number) => boolean,
): ParsedAlignment {
  const record: number[] = []
  let highestClass = -1
  /** The transition that left the phone, once it has been seen. */
  let leaving: number | undefined
  values.forEach((value, frame) => {
    if (transitions && !(value >= 1 && value < transitions.pdfOf.length)) {
      throw new InputError(
        `${quoted(key)} has transition-id ${value}, which the transition model lacks. Use the model that made it.`,
        { file },
      )
    }
    const id = transitions ? transitions.pdfOf[value] : value
    if (id < 0 || id >= classes) throw outsideClasses(key, id, classes, { file })
    highestClass = Math.max(highestClass, id)
    let unit = unmarked
    if (transitions) {
      if (frame === 0 || (leaving !== undefined && !loopsAfter(leaving, value, transitions))) {
        unit = vocabulary.idOf(kaldiPhoneName(transitions.phoneOf[value], phoneNames))
        leaving = undefined
      }
      if (transitions.isFinal[value]) leaving = value
    }
    if (value === values[frame - 1] && unit === unmarked && !isBoundary(frame)) {
      record[record.length - segmentWidth + segmentField.frames]++
    } else {
      record.push(value, 1, unit, unmarked)
    }
  })
  return { key, frames: values.length, record, highestClass, classOfValue: transitions?.pdfOf ?? null }
}

/** Kaldi puts a state's self-loops after the transition that leaves it, so they still belong to the phone. */
function loopsAfter(
  leaving: number,
  next: number,
  { isSelfLoop, phoneOf, hmmStateOf }: TransitionModel,
): boolean {
  return (
    isSelfLoop[next] === 1 && phoneOf[next] === phoneOf[leaving] && hmmStateOf[next] === hmmStateOf[leaving]
  )
}
