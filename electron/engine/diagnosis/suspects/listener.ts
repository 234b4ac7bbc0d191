// Sets a transcript against what a model hears, and weighs each place where they differ.
import type { Heard } from '../../acoustic/acoustic-model.ts'
import { loadLanguageModel, unigramModel } from '../../automata/language-model.ts'
import { SentenceScorer } from '../../automata/sentence-scorer.ts'
import { transcriptGraph } from '../../automata/transcript-graph.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { align, type Alignment, type LabelledSpan, tiersOf } from '../../recognition/alignment/align.ts'
import { Decoder } from '../../recognition/decoding/decoder.ts'
import type { Recognizer } from '../../recognition/recognizer.ts'
import { secondsAt } from '../../schema/frame-clock.ts'
import type { DecodingWeights } from '../../schema/job/search.ts'
import type { Skipped } from '../../schema/outcome.ts'
import type { WordEdit } from '../../schema/view/suspects.ts'
import { isNoiseMark, readWords } from '../../text/transcript.ts'
import { type Change, changed, differences, kindOf, partsOf } from './word-edits.ts'

/** Words on either side of a change that are aligned anew with it, and that the language model sees. */
const neighbours = { sound: 2, language: 4 }
/** In nats, for each further word that a change takes: one mistake is likelier than several side by side. */
const costOfWord = 3

export interface Doubt {
  readonly edit: WordEdit
  /** The log odds, in nats, that the edit is right, before the rarity of mistakes is counted. */
  readonly margin: number
}

/** What a model made of an utterance, against which any transcript can be weighed. */
export interface Impression {
  readonly scores: FloatMatrix
  readonly words: readonly string[]
}

export interface ListenerOptions {
  readonly threads: number
  /** An ARPA file, in place of the model's. */
  readonly lm?: string
}

export class Listener {
  private readonly weights: DecodingWeights
  private readonly language: SentenceScorer
  private readonly decoder?: Decoder
  private readonly threads: number

  /** With no language model, words are as likely as they are in `transcripts`: the corpus's, as typed. */
  constructor(
    readonly recognizer: Recognizer,
    transcripts: readonly (readonly string[])[],
    { threads, lm = recognizer.model.lm }: ListenerOptions,
  ) {
    const { model, lexicon, speller } = recognizer
    const said = lm
      ? []
      : transcripts.map((typed) => readWords(typed, lexicon).filter((word) => !isNoiseMark(word)))
    const language = lm
      ? loadLanguageModel(lm)
      : unigramModel([...said.flat(), ...(lexicon?.entries.keys() ?? [])], said)
    const tuned = model.tunedWeights ?? recognizer.defaultWeights
    // A small held-out set may tune the weight to nothing, and margins are divided by it.
    this.weights = { ...tuned, lmWeight: Math.max(tuned.lmWeight, model.startWeights.lmWeight / 2) }
    this.language = new SentenceScorer(language)
    this.decoder = recognizer.isGreedy ? undefined : new Decoder(speller, language)
    this.threads = threads
  }

  impressionsOf(batch: readonly Heard[]): Impression[] {
    const { recognizer, weights, threads } = this
    const scores = batch.map((heard) => recognizer.model.acoustic.scoresOf(heard, weights.priorScale))
    const words =
      this.decoder
        ?.decode(scores, { ...recognizer.model.decoding, ...weights, threads })
        .map(({ words }) => words) ?? recognizer.recognize(batch, weights).map(({ words }) => words)
    return scores.map((scores, index) => ({ scores, words: words[index] }))
  }

  /** The best edit at each place where `words` differ from what was heard, surest first. Skipped if they cannot be aligned. */
  doubtsAbout(words: readonly string[], impression: Impression): Doubt[] | Skipped {
    const [whole] = this.alignEach([words], impression.scores)
    if (whole.status === 'skipped') return whole
    const spans = this.wordSpansOf(whole)
    // A mark of noise stands for anything, and is never recognised.
    const places = differences(words, impression.words).filter(({ written }) => !written.some(isNoiseMark))
    const doubts = places.flatMap((place) =>
      this.bestOf([place, ...partsOf(place)], words, spans, impression.scores),
    )
    doubts.sort((a, b) => b.margin - a.margin)
    // Another utterance's transcript shares a few short words by chance, and they cut it into misleading places.
    const differing = places.reduce((sum, { written }) => sum + written.length, 0)
    if (places.length < 2 || 2 * differing <= words.length) return doubts
    const all = this.bestOf(
      [{ at: 0, written: words, heard: impression.words }],
      words,
      spans,
      impression.scores,
    )
    return all.length > 0 && all[0].margin > (doubts.at(0)?.margin ?? 0) ? all : doubts
  }

  /** The first of `changes` spans the others. Only the sound around it is aligned, so the work is linear in an utterance's length. */
  private bestOf(
    changes: readonly Change[],
    words: readonly string[],
    spans: readonly LabelledSpan[],
    scores: FloatMatrix,
  ): Doubt[] {
    const [{ at, written }] = changes
    const [first, last] = [Math.max(0, at - neighbours.sound), at + written.length + neighbours.sound]
    const [start, end] = [first > 0 ? spans[first].start : 0, spans.at(last)?.start ?? scores.rows]
    const sound = {
      ...scores,
      rows: end - start,
      data: scores.data.subarray(start * scores.cols, end * scores.cols),
    }
    const around = words.slice(first, last)
    const [own, ...others] = this.alignEach(
      [around, ...changes.map((change) => changed(around, { ...change, at: change.at - first }))],
      sound,
    )
    if (own.status === 'skipped') return []

    const weighed = others.flatMap((alignment, index) => {
      if (alignment.status === 'skipped') return []
      const change = changes[index]
      const gain =
        alignment.score - own.score + this.weights.wordPenalty * (change.heard.length - change.written.length)
      return { change, alignment, margin: gain / this.weights.lmWeight + this.priorOdds(change, words) }
    })
    const best = weighed.sort((a, b) => b.margin - a.margin).at(0)
    if (!best || best.margin <= 0) return []
    const { change, margin } = best
    const [alignment, count] =
      change.heard.length > 0 ? [best.alignment, change.heard.length] : [own, change.written.length]
    const timed = this.wordSpansOf(alignment).slice(change.at - first, change.at - first + count)
    const [from, to] = [timed[0].start, timed[count - 1].end].map((frame) =>
      secondsAt(this.recognizer.model.acoustic.clock, start + frame),
    )
    return [{ edit: { kind: kindOf(change), ...change, start: from, end: to }, margin }]
  }

  /**
   * The language model's log odds for a change. A word that was written by mistake had to be picked from all words too,
   * so being rare does not count against it; being out of place does.
   */
  private priorOdds(change: Change, words: readonly string[]): number {
    const { at, written, heard } = change
    const first = Math.max(0, at - neighbours.language)
    const around = words.slice(first, at + written.length + neighbours.language)
    const odds =
      this.language.ofSentence(changed(around, { ...change, at: at - first })) -
      this.language.ofSentence(around)
    const picking = written.reduce((sum, word) => sum + this.language.ofWord(word), 0)
    return odds + picking - costOfWord * (Math.max(written.length, heard.length) - 1)
  }

  private alignEach(
    transcripts: readonly (readonly string[])[],
    scores: FloatMatrix,
  ): (Alignment | Skipped)[] {
    const graphs = transcripts.map((words) => transcriptGraph(this.recognizer.speller, words))
    const requests = graphs.flatMap((transcript) =>
      transcript.status === 'built' ? { transcript, scores } : [],
    )
    const alignments = align(requests, this.threads)
    return graphs.map((graph) => (graph.status === 'built' ? alignments.shift()! : graph))
  }

  private wordSpansOf(alignment: Alignment): LabelledSpan[] {
    return tiersOf(alignment, this.recognizer.model.acoustic.clock, this.recognizer.speller.blank).words
  }
}
