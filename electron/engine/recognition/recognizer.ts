// What turns a model's scores into words: its HMMs or CTC tokens, a lexicon and a language model.
import type { Heard } from '../acoustic/acoustic-model.ts'
import { type LanguageModel, loadLanguageModel, unigramModel } from '../automata/language-model.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import { type Lexicon, readLexicon, spellingMatcher } from '../text/lexicon.ts'
import { InputError } from '../schema/errors.ts'
import { secondsAt } from '../schema/frame-clock.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import type { DecodingConfig, DecodingWeights, UtteranceErrors } from '../schema/job/search.ts'
import { ctcSpeller, type Speller } from '../text/speller.ts'
import { readWords, type Vocabulary, wordsToCompare } from '../text/transcript.ts'
import { decodeGreedily } from './ctc-paths.ts'
import { Decoder, type Hypothesis, type SearchSettings } from './decoding/decoder.ts'
import type { Rivals } from './decoding/rivals.ts'
import { withFixedWeights } from './decoding/tuning.ts'
import { alignWords, countsOf, homophoneForm, type WordForm } from './error-rate.ts'
import type { SpeechModel } from './speech-model.ts'

export interface RecognizerOptions
  extends Pick<CorpusConfig, 'lexicon' | 'lm'>, Partial<Pick<DecodingConfig, 'beam' | 'maxActive'>> {
  readonly threads: number
  /** CTC: take the best class of each frame, even if there is a lexicon or language model. */
  readonly greedy?: boolean
  readonly mergeHomophones?: boolean
}

export type Recognized = Pick<Hypothesis, 'words' | 'isWhole'> & Partial<Pick<Hypothesis, 'spans'>>

/** The most that a quick search spends. It serves to rank epochs and weights, not to give a figure. */
const quickSearch = { beam: 12, maxActive: 1500 }
/** How far behind the best path a rival may be that other weights are to choose, in units of lmWeight. */
const rivalBeam = 7

function spellerOf({ name, acoustic: { units } }: SpeechModel, lexicon: Lexicon | undefined): Speller {
  if (units.kind === 'ctc') return ctcSpeller(units.tokens, lexicon)
  if (units.kind === 'hmm' && lexicon) return units.spellerFor(lexicon)
  throw new InputError(
    `Stage "${name}" was trained on frame labels from elsewhere, so the HMMs of its words are unknown here. ` +
      'Write its scores out for that toolkit’s decoder, or train the hybrid or ctc recipe.',
  )
}

export class Recognizer {
  readonly speller: Speller
  readonly lexicon: Lexicon | undefined
  private readonly wordForm: WordForm | undefined
  /** Where the model's classes are its words, whose case and marks then tell them apart. */
  private readonly classes: Vocabulary | undefined
  private madeDecoder: Decoder | undefined

  /** `options` take the place of the model's own settings. */
  constructor(
    readonly model: SpeechModel,
    private readonly options: RecognizerOptions,
  ) {
    const lexicon = (this.lexicon = options.lexicon ? readLexicon(options.lexicon) : model.lexicon?.())
    this.speller = spellerOf(model, lexicon)
    const { units } = model.acoustic
    if (options.greedy && (units.kind !== 'ctc' || units.tokens.unit === 'phones'))
      throw new InputError(`"${model.name}" needs its lexicon to find words, so it cannot decode greedily.`)
    if (units.kind === 'ctc' && units.tokens.unit === 'words')
      this.classes = { spellingOf: spellingMatcher(units.tokens.classNames), listsClasses: true }
    const mergesHomophones = options.mergeHomophones ?? model.decoding.mergeHomophones
    if (mergesHomophones && !lexicon) throw new InputError('Homophones are found in a lexicon. Give one.')
    this.wordForm = mergesHomophones && lexicon ? homophoneForm(lexicon) : undefined
  }

  /** Where tuning starts. */
  get defaultWeights(): DecodingWeights {
    const { startWeights, greedyPriorScale = 0, decoding } = this.model
    const weights = this.isGreedy ? { ...startWeights, priorScale: greedyPriorScale } : startWeights
    return withFixedWeights(weights, decoding)
  }

  get mergesHomophones(): boolean {
    return this.wordForm !== undefined
  }

  get isGreedy(): boolean {
    return Boolean(this.options.greedy) || (!this.lexicon && !this.lmFile)
  }

  private get lmFile(): string | undefined {
    return this.options.lm ?? this.model.lm
  }

  /** With no language model, the lexicon's words are as likely as they were in training. */
  private languageModel(): LanguageModel {
    if (this.lmFile) return loadLanguageModel(this.lmFile)
    const said = this.model.trainingTranscripts?.() ?? []
    return unigramModel(
      this.lexicon?.entries.keys() ?? [],
      said.map((words) => readWords(words, this.lexicon)),
    )
  }

  get decoder(): Decoder {
    return (this.madeDecoder ??= new Decoder(this.speller, this.languageModel()))
  }

  notesOnWords(): string[] {
    const unspelt = this.isGreedy ? [] : this.decoder.unspelt
    if (unspelt.length === 0) return []
    return [
      `Words of the language model that cannot be spelt, and are never recognised: ${unspelt.length}, such as ${unspelt.slice(0, 5).join(', ')}.`,
    ]
  }

  recognize(
    utterances: readonly Heard[],
    weights: DecodingWeights,
    effort: 'quick' | 'full' = 'full',
  ): Recognized[] {
    const { acoustic } = this.model
    const { units } = acoustic
    const scores = utterances.map((heard) => acoustic.scoresOf(heard, weights.priorScale))
    if (units.kind === 'ctc' && this.isGreedy)
      return scores.map((matrix) => ({ words: decodeGreedily(matrix, units.tokens), isWhole: true }))
    return this.decoder.decode(scores, this.settingsOf(weights, effort))
  }

  /** From a quick search with `weights`. `logPriors` are those that the model divides by. */
  rivals(
    utterances: readonly Heard[],
    weights: DecodingWeights,
    logPriors: Float64Array | undefined,
  ): Rivals[] {
    const scores = utterances.map((heard) => this.model.acoustic.scoresOf(heard, weights.priorScale))
    return this.decoder.rivals(scores, this.settingsOf(weights, 'quick'), rivalBeam, logPriors)
  }

  private settingsOf(weights: DecodingWeights, effort: 'quick' | 'full'): SearchSettings & DecodingWeights {
    const {
      beam = this.model.decoding.beam,
      maxActive = this.model.decoding.maxActive,
      threads,
    } = this.options
    const most = effort === 'quick' ? quickSearch : { beam, maxActive }
    return {
      ...weights,
      beam: Math.min(beam, most.beam),
      maxActive: Math.min(maxActive, most.maxActive),
      threads,
    }
  }

  /** `reference` is as typed. */
  errorsOf(
    key: string,
    reference: readonly string[],
    { words, spans, isWhole }: Recognized,
  ): UtteranceErrors {
    const { clock } = this.model.acoustic
    // A word may be compared as two, or as none.
    const heard = words.map((word) => wordsToCompare(word, this.classes))
    const alignment = alignWords(
      wordsToCompare(reference, this.classes),
      heard.flat(),
      this.wordForm ?? ((word) => word),
    )
    const times = spans?.flatMap(([start, end], at) =>
      heard[at].map((): [number, number] => [secondsAt(clock, start), secondsAt(clock, end)]),
    )
    const failure = isWhole ? undefined : 'search'
    return { key, hypothesis: words.join(' '), ...countsOf(alignment), alignment, times, failure }
  }

  /** Leaving out what could not be heard would flatter the model, so its words count as deleted. */
  errorsOfUnread(skipped: readonly SkippedUtterance[]): UtteranceErrors[] {
    return skipped.flatMap(({ key, words }) =>
      words
        ? { ...this.errorsOf(key, words, { words: [], isWhole: true }), failure: 'unreadable' as const }
        : [],
    )
  }
}
