// Where the inspector gets an utterance from: a stage that was trained here, or another toolkit's stored scores.
import type { Corpus } from '../../corpus/corpus.ts'
import type { NamedSegment, Supervision } from '../../corpus/corpus-types.ts'
import type { CriterionSetting } from '../../criteria/definition.ts'
import type { Classes } from '../../criteria/tracks/scored-utterance.ts'
import type { Matrix } from '../../formats/matrix.ts'
import type { FrameClock } from '../../schema/frame-clock.ts'
import type { CriterionConfig } from '../../schema/job/criterion.ts'
import type { Skipped } from '../../schema/outcome.ts'
import type { Correction } from '../../schema/run/corrections.ts'
import type { UtteranceId } from '../../schema/utterance-id.ts'

/** What training would hold an utterance to. One that it would skip has as much as could be read. */
export interface Targets {
  readonly supervision: Supervision | Skipped
  /** Those that `supervision` was made from. */
  readonly words: readonly string[]
  /** The reference's marked phones (by their units' names) and words, in frames of the features. */
  readonly segments?: Readonly<Record<'phones' | 'words', readonly NamedSegment[]>>
}

export interface LoadedUtterance extends Targets {
  /** The corpus's own transcript, as typed. */
  readonly typed: readonly string[]
  readonly features?: Matrix
  /** [frames, classes] logits. */
  readonly scores?: Matrix
  /** What a criterion is to subtract from them. Absent if they already allow for the priors. */
  readonly logPriors?: (config: CriterionConfig) => Float64Array
  /** Of the features and the labels. */
  readonly labelClock: FrameClock
  readonly scoreClock: FrameClock
  readonly warnings?: readonly string[]
}

export interface LoadRequest {
  /** As the run's records have it. */
  readonly key: string
  /** Of the weights to score it with. Null for none. */
  readonly step: number | null | undefined
  readonly correction?: Correction
  /** Whether `correction` differs from what the stage was trained with. */
  readonly isChanged: boolean
}

export interface InspectedStage {
  readonly config: CriterionConfig
  readonly classes: Classes
  readonly setting: CriterionSetting
  /** For its lattices and HMMs, where it has any. */
  readonly corpus?: Corpus
  /** Which corrections training would follow. */
  readonly follows: { readonly words: boolean; readonly boundaries: boolean }
  idOf(key: string): UtteranceId
  load(request: LoadRequest): LoadedUtterance
  close(): void
}
