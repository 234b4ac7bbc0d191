// Transcripts to CTC targets.
import { quoted } from '../../formats/io/text.ts'
import { type Lexicon, readLexicon } from '../../text/lexicon.ts'
import { readTokenList, type TokenList } from '../../formats/tokens/token-list.ts'
import { InputError } from '../../schema/errors.ts'
import type { CorpusConfig, TargetUnit } from '../../schema/job/corpus.ts'
import type { Skipped } from '../../schema/outcome.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'
import { type SpeltTarget, TokenSpeller } from '../../text/token-speller.ts'
import {
  addedBlankName,
  addedSeparatorName,
  namedBlank,
  separatorAmong,
  spellingUnitOf,
} from '../../text/tokens.ts'
import { isNoiseMark, readWords } from '../../text/transcript.ts'
import type { CorpusRequest, LabelStream } from '../corpus-types.ts'

/** `names` with a blank: the class asked for, one named as a blank, or an extra last one. */
export function withBlank(
  names: readonly string[],
  asked: number | undefined,
): { classNames: string[]; blank: number } {
  const blank = asked ?? namedBlank({ names }, true) ?? names.length
  if (blank > names.length) {
    throw new InputError(
      `The blank is class ${blank}, but there are only ${names.length} others. Choose 0 to ${names.length}.`,
    )
  }
  return { classNames: blank === names.length ? [...names, addedBlankName] : [...names], blank }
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

/** What the tokens are, going by the settings or else by which of the transcripts' `words` are listed. */
export function chooseUnit(
  corpus: Pick<CorpusConfig, 'targetUnit' | 'lexicon' | 'wordSeparator'>,
  listed: readonly string[] | undefined,
  words: readonly string[],
): TargetUnit {
  if (corpus.targetUnit) return corpus.targetUnit
  if (corpus.lexicon) return 'phones'
  if (!listed) return 'characters'
  if (spellingUnitOf(listed) === 'pieces') return 'pieces'
  const tokens = new Set(listed.map((token) => token.toLowerCase()))
  const isListed = (word: string): boolean => tokens.has(word.toLowerCase())
  const spelt = words.filter((word) => [...readWords(word).join('')].every(isListed)).length
  const hasSeparator = corpus.wordSeparator !== undefined || separatorAmong(listed) !== null
  return words.filter(isListed).length > spelt - (hasSeparator ? 0 : 1) ? 'words' : 'characters'
}

/** The tokens that spell `vocabulary`, with no punctuation and in one case. */
function tokensUsed(
  unit: TargetUnit,
  vocabulary: readonly string[],
  lexicon?: Lexicon,
  verbatim = false,
): readonly string[] {
  if (lexicon) return lexicon.phones
  if (unit === 'pieces')
    throw new InputError(
      'Word pieces need their list. Set corpus.tokens to a tokens.txt or a SentencePiece model.',
    )
  if (verbatim) return vocabulary.flatMap((word) => (unit === 'words' ? word : [...word]))
  // Whole words may be the names of phones, such as h# or a:, whose marks and case tell them apart.
  if (unit === 'words')
    return vocabulary.flatMap((word) =>
      /^["“(]|[.,;!?"”)…]$|^\p{Pd}+$/u.test(word) ? readWords(word) : word,
    )
  const text = readWords(vocabulary)
    .filter((word) => !isNoiseMark(word))
    .join('')
  return [...(/\p{Ll}/u.test(text) ? text.toLowerCase().normalize('NFC') : text)]
}

function tokenStream(
  { corpus: { wordSeparator }, blank: asked }: CorpusRequest,
  unit: TargetUnit,
  list: TokenList | undefined,
  used: () => Iterable<string>,
): LabelStream {
  let names = list?.names
  if (!names) {
    const tokens = new Set(used())
    if (unit === 'characters' || wordSeparator) tokens.add(wordSeparator ?? addedSeparatorName)
    const sorted = [...tokens].sort()
    names =
      asked !== undefined && asked <= sorted.length ? sorted.toSpliced(asked, 0, addedBlankName) : sorted
  }
  const { classNames, blank } = withBlank(names, asked)
  if (wordSeparator && !classNames.includes(wordSeparator)) {
    throw new InputError(
      `The word separator ${quoted(wordSeparator)} is not a token. Add it to corpus.tokens, or unset corpus.wordSeparator.`,
    )
  }
  const separator =
    wordSeparator || unit === 'characters'
      ? separatorAmong(classNames, wordSeparator ?? list?.separatorName)
      : null
  return { name: 'labels', count: classNames.length, classNames, weight: 1, ctc: { blank, unit, separator } }
}

export interface Tokenizer {
  readonly stream: LabelStream
  targetOf(typed: readonly string[]): SpeltTarget | Skipped
}

/** `vocabulary` is every word of the transcripts as typed, once. Tokens come from it unless the request or a list gives them. */
export function openTokenizer(request: CorpusRequest, vocabulary: readonly string[]): Tokenizer {
  const { corpus } = request
  const given = request.labelStreams?.[0]
  const givenUnit = given?.ctc?.unit === 'states' ? undefined : given?.ctc?.unit
  const list = corpus.tokens && (!given || givenUnit === 'pieces') ? readTokenList(corpus.tokens) : undefined
  const unit = givenUnit ?? chooseUnit(corpus, list?.names, vocabulary)
  if (unit === 'phones' && !corpus.lexicon)
    throw new InputError('Phone targets need pronunciations. Set corpus.lexicon.')
  const lexicon = unit === 'phones' && corpus.lexicon ? readLexicon(corpus.lexicon) : undefined
  const stream =
    given ?? tokenStream(request, unit, list, () => tokensUsed(unit, vocabulary, lexicon, corpus.verbatim))
  const { blank = stream.count - 1, separator = null } = stream.ctc ?? {}
  const tokens = { classNames: stream.classNames, blank, separator, unit, sentencePiece: list?.sentencePiece }
  const speller = new TokenSpeller(tokens, lexicon, corpus.verbatim)
  return { stream, targetOf: (typed) => speller.targetOf(typed) }
}
