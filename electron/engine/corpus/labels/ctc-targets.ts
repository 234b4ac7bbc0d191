// Transcripts to CTC targets.
import { labelListOf, readLabelList } from '../../formats/label-list.ts'
import { readLexicon, spellingMatcher } from '../../text/lexicon.ts'
import type { CorpusConfig, TargetUnit } from '../../schema/job/corpus.ts'
import { InputError } from '../../schema/errors.ts'
import { type Skipped, skipped } from '../../schema/outcome.ts'
import { quoted } from '../../formats/io/text.ts'
import type { CorpusRequest, CtcTarget, LabelStream } from '../corpus-types.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'

const blankName = '<blank>'
const knownBlanks = /^(<blank>|<blk>|\[blank\]|s_blank)$/i
const knownSeparators = ['|', '<space>', '▁']

/** `names` with a blank: the class asked for, one named as a blank, or an extra last one. */
export function withBlank(
  names: readonly string[],
  asked: number | undefined,
): { classNames: string[]; blank: number } {
  const named = names.findIndex((name) => knownBlanks.test(name))
  const blank = asked ?? (named >= 0 ? named : names.length)
  if (blank > names.length) {
    throw new InputError(
      `The blank is class ${blank}, but there are only ${names.length} others. Choose 0 to ${names.length}.`,
    )
  }
  return { classNames: blank === names.length ? [...names, blankName] : [...names], blank }
}

/** CTC needs a frame for each label, and one more for the blank between equal neighbours. */
export function whyTargetCannotFit(
  labels: Int32Array,
  frames: number,
  blank: number,
  subsampling = 1,
): SkipCause | undefined {
  if (labels.includes(blank)) return { kind: 'blankInTarget', blank }
  const repeats = labels.reduce((sum, label, at) => sum + (label === labels[at - 1] ? 1 : 0), 0)
  const outputFrames = Math.ceil(frames / subsampling)
  if (labels.length + repeats <= outputFrames) return undefined
  return { kind: 'targetTooLong', labels: labels.length, repeats, frames: outputFrames, subsampling }
}

/** A word's tokens; undefined if the lexicon lacks it. */
type Spell = (word: string) => readonly string[] | undefined

function spellingOf(
  unit: TargetUnit,
  { lexicon: file }: CorpusConfig,
): { spell: Spell; inventory?: readonly string[] } {
  if (unit !== 'phones') return { spell: (word) => (unit === 'words' ? [word] : [...word]) }
  if (!file) throw new InputError('Phone targets need pronunciations. Set corpus.lexicon.')
  const lexicon = readLexicon(file)
  return { spell: (word) => lexicon.pronunciationsOf(word)?.[0], inventory: lexicon.phones }
}

function chooseUnit(
  corpus: CorpusConfig,
  listed: readonly string[] | undefined,
  words: readonly string[],
): TargetUnit {
  if (corpus.targetUnit) return corpus.targetUnit
  if (corpus.lexicon) return 'phones'
  const tokens = new Set(listed)
  const isListed = (word: string): boolean => tokens.has(word)
  const spelt = words.filter((word) => [...word].every(isListed)).length
  const hasSeparator = corpus.wordSeparator !== undefined || knownSeparators.some(isListed)
  return words.filter(isListed).length > spelt - (listed && !hasSeparator ? 1 : 0) ? 'words' : 'characters'
}

/** Finds a token as written or, where that is unambiguous, in another case. */
function tokenFinder(names: readonly string[]): (token: string) => number | undefined {
  const { ids } = labelListOf(names)
  const spellingOf = spellingMatcher(names)
  return (token) => ids.get(spellingOf(token) ?? token)
}

function tokenStream(
  { corpus, blank: asked }: CorpusRequest,
  unit: TargetUnit,
  listed: readonly string[] | undefined,
  used: () => Iterable<string>,
): LabelStream {
  let names = listed
  if (!names) {
    const tokens = new Set(used())
    if (unit === 'characters' || corpus.wordSeparator) tokens.add(corpus.wordSeparator ?? knownSeparators[0])
    const sorted = [...tokens].sort()
    names = asked !== undefined && asked <= sorted.length ? sorted.toSpliced(asked, 0, blankName) : sorted
  }
  const { classNames, blank } = withBlank(names, asked)
  const separators = corpus.wordSeparator
    ? [corpus.wordSeparator]
    : unit === 'characters'
      ? knownSeparators
      : []
  const separator = separators.map((name) => classNames.indexOf(name)).find((id) => id >= 0) ?? null
  if (corpus.wordSeparator && separator === null) {
    throw new InputError(
      `The word separator ${quoted(corpus.wordSeparator)} is not a token. Add it to corpus.tokens, or unset corpus.wordSeparator.`,
    )
  }
  return { name: 'labels', count: classNames.length, classNames, weight: 1, ctc: { blank, unit, separator } }
}

export interface Tokenizer {
  readonly stream: LabelStream
  targetOf(words: readonly string[]): Required<Pick<CtcTarget, 'labels' | 'wordOfLabel'>> | Skipped
}

/** `vocabulary` is every word of the transcripts, once. Tokens come from it unless the request or a list gives them. */
export function openTokenizer(request: CorpusRequest, vocabulary: readonly string[]): Tokenizer {
  const { corpus } = request
  const given = request.labelStreams?.[0]
  const givenUnit = given?.ctc?.unit === 'states' ? undefined : given?.ctc?.unit
  const listed = !given && corpus.tokens ? readLabelList(corpus.tokens).names : undefined
  const unit = givenUnit ?? chooseUnit(corpus, listed, vocabulary)
  const { spell, inventory } = spellingOf(unit, corpus)
  const stream =
    given ??
    tokenStream(request, unit, listed, () => inventory ?? vocabulary.flatMap((word) => spell(word) ?? []))
  const separator = stream.ctc?.separator ?? null
  const find = tokenFinder(stream.classNames)
  return {
    stream,
    targetOf(words) {
      const labels: number[] = []
      const wordOfLabel: number[] = []
      for (const [number, word] of words.entries()) {
        const tokens = spell(word)
        if (!tokens) return skipped({ kind: 'unknownWord', word })
        if (number > 0 && separator !== null) wordOfLabel[labels.push(separator) - 1] = -1
        for (const token of tokens) {
          const id = find(token)
          if (id === undefined) return skipped({ kind: 'unknownToken', token })
          wordOfLabel[labels.push(id) - 1] = number
        }
      }
      return { labels: Int32Array.from(labels), wordOfLabel: Int32Array.from(wordOfLabel) }
    },
  }
}
