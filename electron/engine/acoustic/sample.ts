import type { Corpus } from '../corpus/corpus.ts'
import type { UtteranceInfo } from '../corpus/corpus-types.ts'

const framesAtOnce = 6000

/**
 * The keys of about `mostFrames` of a corpus, taken evenly along its list so that every speaker is heard, and the
 * same each time. Each batch holds utterances of like length. Those that cannot be read are passed over.
 */
export function* sampleInBatches(
  corpus: Corpus,
  mostFrames: number,
  onProgress?: (share: number) => void,
): Generator<string[], void> {
  const share = mostFrames / corpus.frames
  const chosen = corpus.utterances
    .filter((_, at) => Math.ceil((at + 1) * share) > Math.ceil(at * share))
    .filter(({ key }) => !('reason' in corpus.loader.load(corpus.indexOf(key) ?? 0)))
    .sort((a, b) => b.frames - a.frames)
  const framesOf = (utterances: readonly UtteranceInfo[]): number =>
    utterances.reduce((sum, { frames }) => sum + frames, 0)
  for (let done = 0; done < chosen.length;) {
    const batch = chosen.slice(done, done + Math.ceil(framesAtOnce / chosen[done].frames))
    done += batch.length
    yield batch.map(({ key }) => key)
    onProgress?.(framesOf(chosen.slice(0, done)) / framesOf(chosen))
  }
}
