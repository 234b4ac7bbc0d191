// Scores that another toolkit made, with all that is needed to judge them: from its dumps, or from its training loop's log.
import type { Supervision, Utterance } from '../../corpus/corpus-types.ts'
import type { Corpus } from '../../corpus/corpus.ts'
import type { Matrix } from '../../formats/matrix.ts'
import { bestSpelling } from '../../recognition/best-spelling.ts'
import type { FrameClock } from '../../schema/frame-clock.ts'
import type { CriterionConfig } from '../../schema/job/criterion.ts'
import type { Skipped } from '../../schema/outcome.ts'
import type { SoundSource } from '../../schema/utterance-id.ts'
import type { SpeltTarget, TokenSpeller } from '../../text/token-speller.ts'
import type { CtcInventory } from '../../text/tokens.ts'

export interface StoredTargets {
  readonly supervision: Supervision | Skipped
  /** Those that `supervision` was made from. */
  readonly words: readonly string[]
  readonly segments?: Utterance['segments']
}

/** One that must be skipped has as much as could be read. */
export interface StoredUtterance extends StoredTargets {
  /** Its own transcript, as typed. */
  readonly typed: readonly string[]
  /** [frames, classes] logits or log-likelihoods. */
  readonly scores?: Matrix
  /** Of the training step at which a log kept `scores`. */
  readonly step?: number
  readonly audio?: SoundSource
  /** What the user should know about it. */
  readonly notes: readonly string[]
}

export interface StoredRequest {
  /** A log gives the scores that it kept nearest to this step. Default: the newest. */
  readonly step?: number
  /** In place of the transcript. Only CTC with tokens follows them. */
  readonly words?: readonly string[]
}

export interface StoredSource {
  readonly criterion: CriterionConfig
  readonly classNames: readonly string[]
  readonly blank?: number
  /** Where the classes of CTC have names. */
  readonly tokens?: CtcInventory
  readonly clock: FrameClock
  /** CTC's label priors, as probabilities. */
  readonly priors?: Float64Array
  /** For lattice criteria: has the HMMs and the lattices. */
  readonly corpus?: Corpus
  audioOf(key: string): SoundSource | undefined
  load(key: string, request?: StoredRequest): StoredUtterance
  close(): void
}

export function targetsOfLabels({ words, labels, wordOfLabel }: SpeltTarget): StoredTargets {
  return { supervision: { target: { labels, wordOfLabel } }, words }
}

/** Words that can be cut into pieces in several ways are cut as `scores` like best. */
export function targetsOfWords(
  speller: TokenSpeller,
  typed: readonly string[],
  scores: Matrix | undefined,
): StoredTargets {
  const target = speller.targetOf(
    typed,
    scores && ((lattices) => bestSpelling(lattices, scores, speller.tokens.blank)),
  )
  return 'reason' in target ? { supervision: target, words: typed } : targetsOfLabels(target)
}
