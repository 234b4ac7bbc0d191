// What turns one stage's scores into words: its HMMs or CTC tokens, a lexicon and a language model.
import { type NgramModel, readArpa } from '../formats/arpa.ts'
import type { FloatMatrix } from '../formats/matrix.ts'
import { type Lexicon, readLexicon } from '../formats/speech/lexicon.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import { InputError } from '../schema/errors.ts'
import type { Job } from '../schema/job/job.ts'
import type { DecodingWeights, UtteranceErrors } from '../schema/job/search.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import type { StageSetup } from '../schema/run/stage-setup.ts'
import { decodeGreedily, Decoder } from './decoding/decoder.ts'
import { countErrors, homophoneForm, type WordForm } from './error-rate.ts'
import { hmmSetOf } from '../hmm/inventory.ts'
import { unigramModel } from '../automata/language-model.ts'
import { type CtcInventory, ctcSpeller, hmmSpeller, type Speller } from '../text/speller.ts'
import { withFixedWeights } from './decoding/tuning.ts'
import type { Network } from '../acoustic/network.ts'
import { logLikelihoods, type ScoredUtterance } from '../acoustic/scoring.ts'
import { openTranscripts } from '../corpus/transcripts.ts'

const hmmWeights: DecodingWeights = { lmWeight: 6, wordPenalty: 0, priorScale: 0.5 }
/** Sequence training has fitted the scores to whole priors. */
const sequenceWeights: DecodingWeights = { ...hmmWeights, priorScale: 1 }
/** Without priors the blank is so cheap that a search with a lexicon drops words. */
const ctcWeights: DecodingWeights = { lmWeight: 1, wordPenalty: 0, priorScale: 0.5 }
/** A class with less than this share of an even prior has hardly been trained, and dividing by its prior would favour it. */
const leastPriorShare = 0.01

/** Whether a stage trains on HMMs, alignments and lattices that its job makes from recordings. */
export function usesOwnHmms({ corpus }: Pick<Job, 'corpus'>, { criterion }: StageConfig): boolean {
  return criterion.kind !== 'ctc' && Boolean(corpus.train) && !corpus.labels && !corpus.labelFiles
}

function ctcInventoryOf({
  outputs: [{ classNames, blank, separator, unit }],
}: StageSetup): CtcInventory | undefined {
  if (blank === undefined || unit === undefined || unit === 'states') return undefined
  return { classNames, blank, separator: separator ?? null, unit }
}

export function canRecognize(job: Job, stage: StageConfig, setup: StageSetup): boolean {
  return usesOwnHmms(job, stage) || ctcInventoryOf(setup) !== undefined
}

/** A network as it is now, and its classes' prior probabilities. */
export interface AcousticModel {
  readonly network: Network
  readonly priors: Float64Array
}

export interface RecognizerOptions extends Pick<CorpusConfig, 'lexicon' | 'lm'> {
  readonly threads: number
  /** CTC: take the best class of each frame, even if there is a lexicon or language model. */
  readonly greedy?: boolean
  readonly mergeHomophones?: boolean
}

export class Recognizer {
  readonly speller: Speller
  private readonly ctc: CtcInventory | undefined
  private readonly lexicon: Lexicon | undefined
  private readonly wordForm: WordForm | undefined
  private madeDecoder: Decoder | undefined

  /** `options` take the place of the job's settings. */
  constructor(
    private readonly job: Job,
    private readonly stage: StageConfig,
    private readonly setup: StageSetup,
    private readonly options: RecognizerOptions,
  ) {
    const lexiconFile = options.lexicon ?? job.corpus.lexicon
    const lexicon = (this.lexicon = lexiconFile ? readLexicon(lexiconFile) : undefined)
    this.ctc = ctcInventoryOf(setup)
    if (this.ctc) {
      this.speller = ctcSpeller(this.ctc, lexicon)
    } else if (lexicon && usesOwnHmms(job, stage)) {
      this.speller = hmmSpeller(hmmSetOf(lexicon, setup.outputs[0].classNames), lexicon)
    } else {
      throw new InputError(
        `Stage "${stage.name}" was trained on frame labels from elsewhere, so the HMMs of its words are unknown here. ` +
          'Write its scores out for that toolkit’s decoder, or train the hybrid or ctc recipe.',
      )
    }
    if (options.greedy && (this.ctc?.unit ?? 'phones') === 'phones') {
      throw new InputError(
        `Stage "${stage.name}" needs its lexicon to find words, so it cannot decode greedily.`,
      )
    }
    const mergesHomophones = options.mergeHomophones ?? job.decoding.mergeHomophones
    if (mergesHomophones && !lexicon) throw new InputError('Homophones are found in a lexicon. Give one.')
    this.wordForm = mergesHomophones && lexicon ? homophoneForm(lexicon) : undefined
  }

  /** Where tuning starts. */
  get defaultWeights(): DecodingWeights {
    const { criterion } = this.stage
    const weights =
      criterion.kind === 'ctc'
        ? { ...ctcWeights, ...(this.isGreedy && { priorScale: criterion.priorScale }) }
        : criterion.kind === 'cross-entropy'
          ? hmmWeights
          : sequenceWeights
    return withFixedWeights(weights, this.job.decoding)
  }

  get mergesHomophones(): boolean {
    return this.wordForm !== undefined
  }

  get isGreedy(): boolean {
    return Boolean(this.options.greedy) || (!this.lexicon && !this.lmFile)
  }

  private get lmFile(): string | undefined {
    return this.options.lm ?? this.job.corpus.lm
  }

  /** With no language model, the lexicon's words are as likely as they were in training. */
  private languageModel(): NgramModel {
    if (this.lmFile) return readArpa(this.lmFile)
    const said = openTranscripts(this.setup.corpus.transcripts).all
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

  /** An HMM gets a row for every input frame; CTC keeps the network's own rate. */
  scoresOf(
    utterances: readonly ScoredUtterance[],
    { network, priors }: AcousticModel,
    priorScale: number,
  ): FloatMatrix[] {
    const even = 1 / priors.length
    const offsets = priors.map(
      (prior) => priorScale * Math.log(prior < leastPriorShare * even ? even : prior),
    )
    return utterances.map(({ logits, frames }) =>
      this.ctc
        ? logLikelihoods(logits, offsets)
        : logLikelihoods(logits, offsets, network.model.subsampling, frames),
    )
  }

  recognize(
    utterances: readonly ScoredUtterance[],
    model: AcousticModel,
    weights: DecodingWeights,
  ): (readonly string[])[] {
    const { ctc, job, options } = this
    const scores = this.scoresOf(utterances, model, weights.priorScale)
    if (ctc && this.isGreedy) return scores.map((matrix) => decodeGreedily(matrix, ctc))
    return this.decoder
      .decode(scores, { ...job.decoding, ...weights, threads: options.threads })
      .map(({ words }) => words)
  }

  errorsOf(key: string, reference: readonly string[], hypothesis: readonly string[]): UtteranceErrors {
    const counts = countErrors(this.asInLexicon(reference), this.asInLexicon(hypothesis), this.wordForm)
    return { key, hypothesis: hypothesis.join(' '), ...counts }
  }
}
