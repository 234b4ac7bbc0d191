import type { Matrix } from '../formats/matrix.ts'
import type { Corpus } from '../corpus/corpus.ts'
import type { Supervision, Utterance } from '../corpus/corpus-types.ts'
import { type Skipped, skipped } from '../schema/outcome.ts'

/** What the files hold for one utterance. One that must be skipped has as much as could be read. */
export interface Material {
  /** As stored: features, or another toolkit's scores. */
  readonly matrix?: Matrix
  readonly supervision: Supervision | Skipped
  readonly words: readonly string[]
  readonly segments?: Utterance['segments']
}

export function isSkipped(supervision: Supervision | Skipped): supervision is Skipped {
  return 'reason' in supervision
}

export function materialOf(corpus: Corpus, key: string): Material {
  const index = corpus.indexOf(key)
  if (index === undefined) {
    return {
      supervision: skipped(corpus.skipped.find((each) => each.key === key)?.cause ?? { kind: 'notInCorpus' }),
      words: [],
    }
  }
  const loaded = corpus.loader.load(index)
  if ('reason' in loaded) return { supervision: loaded, words: [] }
  const { features, words, segments } = corpus.loader.describe(loaded)
  return { matrix: features[0], supervision: corpus.loader.supervise(loaded), words, segments }
}
