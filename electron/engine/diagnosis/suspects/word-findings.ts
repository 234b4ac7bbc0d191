// Turns a listener's doubts about each utterance into scores for a corpus, and tests whether the model can tell at all.
import type { Heard } from '../../acoustic/acoustic-model.ts'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import { leastSuspectScore, type Suspect } from '../../schema/view/suspects.ts'
import { readWords } from '../../text/transcript.ts'
import type { Doubt, Impression, Listener } from './listener.ts'
import { quantile } from './robust.ts'
import { describeEdit, proposalOf } from './word-edits.ts'

/** What one kind of evidence says of an utterance. */
export type Finding = Omit<Suspect, 'standsOut'>

export interface WordFindings {
  readonly findings: readonly Finding[]
  readonly skipped: readonly SkippedUtterance[]
  /** Says that the model is too weak to tell, if it is. */
  readonly caveat?: string
}

/** A score of 1 is the margin that this share of the utterances stays under, or `leastUnit` nats if that is more. */
const unitShare = 0.75
const leastUnit = 2.5
/** Fewer utterances say nothing of what is usual. */
const leastForUnit = 10
/** For words that cannot be fitted into their sound at all. */
const unfitScore = 50
/** This many transcripts are also weighed with one word replaced. */
const trials = 40

interface Weighed {
  readonly key: string
  readonly typed: readonly string[]
  readonly words: readonly string[]
  readonly doubts: readonly Doubt[]
}

const marginOf = (doubts: readonly Doubt[]): number => doubts.at(0)?.margin ?? 0

export class WordTally {
  private readonly weighed: Weighed[] = []
  private readonly unfit: Finding[] = []
  private readonly skipped: SkippedUtterance[] = []
  /** An utterance's margin as it is, and with a word replaced. */
  private readonly trials: { own: number; spoilt: number }[] = []
  private readonly vocabulary: readonly string[]
  private readonly trialEvery: number

  /** `transcripts` are those that will be added, as typed. */
  constructor(
    private readonly listener: Listener,
    transcripts: readonly (readonly string[])[],
  ) {
    this.vocabulary = [
      ...new Set(transcripts.flatMap((typed) => readWords(typed, listener.recognizer.lexicon))),
    ]
    this.trialEvery = Math.ceil(transcripts.length / trials)
  }

  add(batch: readonly { heard: Heard; key: string; typed: readonly string[] }[]): void {
    const impressions = this.listener.impressionsOf(batch.map(({ heard }) => heard))
    batch.forEach(({ key, typed }, index) => {
      const words = readWords(typed, this.listener.recognizer.lexicon)
      const doubts = this.listener.doubtsAbout(words, impressions[index])
      if (Array.isArray(doubts)) {
        if (this.weighed.length % this.trialEvery === 0)
          this.tryReplacing(words, impressions[index], marginOf(doubts))
        this.weighed.push({ key, typed, words, doubts })
      } else if (doubts.cause?.kind === 'noAlignment')
        this.unfit.push({
          key,
          score: unfitScore,
          reasons: [`Its ${words.length} words cannot all have been said in so short a time`],
        })
      else this.skipped.push({ key, reason: doubts.reason })
    })
  }

  result(): WordFindings {
    const margins = this.weighed.map(({ doubts }) => marginOf(doubts))
    const unit = Math.max(leastUnit, margins.length < leastForUnit ? 0 : quantile(margins, unitShare))
    const found = this.trials.filter(
      ({ own, spoilt }) => spoilt >= Math.max(leastSuspectScore * unit, own + unit),
    ).length
    const isWeak = 2 * found < this.trials.length
    const findings = this.weighed.map(({ key, typed, words, doubts }): Finding => {
      const score = marginOf(doubts) / unit
      const sure = doubts.filter(
        ({ margin }, rank) => margin >= unit * (rank === 0 && !isWeak ? 1 : leastSuspectScore),
      )
      if (sure.length === 0) return { key, score, reasons: [] }
      const edits = sure.map(({ edit }) => edit)
      const reasons = edits.map((edit) => describeEdit(edit, words))
      return {
        key,
        score,
        reasons,
        edits,
        proposal: proposalOf(typed, edits, this.listener.recognizer.lexicon),
      }
    })
    const caveat =
      'This model is too weak to tell which words are wrong in this corpus: ' +
      `when one was replaced in each of ${this.trials.length} transcripts as a test, only ${found} stood out.`
    return {
      findings: [...this.unfit, ...findings],
      skipped: this.skipped,
      caveat: isWeak ? caveat : undefined,
    }
  }

  private tryReplacing(words: readonly string[], impression: Impression, own: number): void {
    const at = words.length >> 1
    const others = this.vocabulary.filter((word) => word !== words[at])
    if (words.length === 0 || others.length === 0) return
    const other = others[Math.floor((this.trials.length * others.length) / trials) % others.length]
    const doubts = this.listener.doubtsAbout(words.with(at, other), impression)
    if (Array.isArray(doubts)) this.trials.push({ own, spoilt: marginOf(doubts) })
  }
}
