// What turns a model's scores into words: its HMMs or CTC tokens, a lexicon and a language model.
import type { Heard } from '../acoustic/acoustic-model.ts'
import { unigramModel } from '../automata/language-model.ts'
import { type NgramModel, readArpa } from '../formats/arpa.ts'
import { type Lexicon, readLexicon } from '../text/lexicon.ts'
import { InputError } from '../schema/errors.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import type { DecodingWeights, UtteranceErrors } from '../schema/job/search.ts'
import { ctcSpeller, type Speller } from '../text/speller.ts'
import { decodeGreedily } from './ctc-paths.ts'
import { Decoder } from './decoding/decoder.ts'
import { withFixedWeights } from './decoding/tuning.ts'
import { countErrors, homophoneForm, type WordForm } from './error-rate.ts'
import type { SpeechModel } from './speech-model.ts'

export interface RecognizerOptions extends Pick<CorpusConfig, 'lexicon' | 'lm'> {
  readonly threads: number
  /** CTC: take the best class of each frame, even if there is a lexicon or language model. */
  readonly greedy?: boolean
  readonly mergeHomophones?: boolean
}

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
  private languageModel(): NgramModel {
    if (this.lmFile) return readArpa(this.lmFile)
    const said = this.model.trainingTranscripts?.() ?? []
    return unigramModel(
      this.lexicon?.entries.keys() ?? [],
      said.map((words) => this.asInLexicon(words)),
    )
  }

  /** Words that differ only in case or punctuation become equal. */
  asInLexicon(words: readonly string[]): string[] {
    return words.map((word) => this.lexicon?.spellingOf(word) ?? word)
  }

  get decoder(): Decoder {
    return (this.madeDecoder ??= new Decoder(this.speller, this.languageModel()))
  }

  recognize(utterances: readonly Heard[], weights: DecodingWeights): (readonly string[])[] {
    const { acoustic, decoding } = this.model
    const { units } = acoustic
    const scores = utterances.map((heard) => acoustic.scoresOf(heard, weights.priorScale))
    if (units.kind === 'ctc' && this.isGreedy)
      return scores.map((matrix) => decodeGreedily(matrix, units.tokens))
    return this.decoder
      .decode(scores, { ...decoding, ...weights, threads: this.options.threads })
      .map(({ words }) => words)
  }

  errorsOf(key: string, reference: readonly string[], hypothesis: readonly string[]): UtteranceErrors {
    const counts = countErrors(this.asInLexicon(reference), this.asInLexicon(hypothesis), this.wordForm)
    return { key, hypothesis: hypothesis.join(' '), ...counts }
  }
}
