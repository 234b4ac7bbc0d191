// Loads every utterance of one set, and finds those that a stage would skip.
import type { Corpus } from '../../corpus/corpus.ts'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import { whyTooFewAreLeft } from '../../corpus/skipped-share.ts'
import { definitionOf } from '../../criteria/table.ts'
import type { CriterionConfig } from '../../schema/job/criterion.ts'

/** Utterances go by the user's own keys here, and count once however many copies the job makes of them. */
export interface SetFindings {
  readonly utterances: number
  /** Of every usable copy. */
  readonly frames: number
  readonly skipped: readonly SkippedUtterance[]
  /** Utterances that are used, but not in every copy. */
  readonly partlySkipped: readonly SkippedUtterance[]
  /** Why the set cannot be used. */
  readonly refusal?: string
}

function skippedOnLoading(
  corpus: Corpus,
  criterion: CriterionConfig,
  onProgress: (share: number) => void,
): SkippedUtterance[] {
  const { loader, utterances } = corpus
  const whyNoPath = definitionOf(criterion).pathCheck?.(criterion, corpus)
  return utterances.flatMap((utterance, index) => {
    onProgress(index / utterances.length)
    const loaded = loader.load(index)
    const supervised = 'reason' in loaded ? loaded : loader.supervise(loaded)
    const why = 'reason' in supervised ? supervised : whyNoPath?.(supervised)
    return why ? { ...utterance, ...why } : []
  })
}

/** `leftOut` were lost before the corpus was opened, and `unreadable` says why its feature files are damaged. */
export function readSet(
  {
    corpus,
    leftOut,
    unreadable,
  }: { corpus: Corpus; leftOut: readonly SkippedUtterance[]; unreadable: readonly string[] },
  criterion: CriterionConfig,
  onProgress: (share: number) => void,
): SetFindings {
  const found = [...leftOut, ...skippedOnLoading(corpus, criterion, onProgress)]
  const lost = new Set(found.map(({ key }) => key))
  const copies = corpus.utterances.filter(({ key }) => !lost.has(key))
  const usable = new Set(copies.map(({ key }) => corpus.idOf(key).key))
  const byOwnKey = new Map<string, SkippedUtterance>()
  for (const one of [...found, ...corpus.skipped]) {
    const { key, speed } = corpus.idOf(one.key)
    // The recording as it is speaks for its copies.
    if (!byOwnKey.has(key) || speed === 1) byOwnKey.set(key, { ...one, key })
  }
  const skipped = [...byOwnKey.values()]
  return {
    utterances: usable.size,
    frames: copies.reduce((sum, { frames }) => sum + frames, 0),
    skipped: skipped.filter(({ key }) => !usable.has(key)),
    partlySkipped: skipped.filter(({ key }) => usable.has(key)),
    refusal: unreadable.at(0) ?? whyTooFewAreLeft(corpus, found),
  }
}
