// One utterance's targets under a correction, made by the same code that makes them for training.
import { transcriptGraph } from '../../automata/transcript-graph.ts'
import type { Corpus } from '../../corpus/corpus.ts'
import type { NamedSegment } from '../../corpus/corpus-types.ts'
import { framePinsOf, pinnedRecord } from '../../corpus/corrections/pins.ts'
import { getRecord } from '../../corpus/index/page-store.ts'
import { spreadOverFrames } from '../../corpus/labels/alignments.ts'
import { referencePhonesOf } from '../../corpus/lattices/cntk-family.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { align, type Alignment, pauseWord } from '../../recognition/alignment/align.ts'
import type { FrameClock } from '../../schema/frame-clock.ts'
import { skipped } from '../../schema/outcome.ts'
import type { AnyPin } from '../../schema/run/corrections.ts'
import type { Speller } from '../../text/speller.ts'
import type { Targets } from './inspected-stage.ts'

/** From the corpus's files, with `pins` laid over its frame labels. */
export function storedTargets(
  corpus: Corpus,
  key: string,
  pins: readonly AnyPin[],
  clock: FrameClock,
): Targets {
  const at = corpus.indexOf(key)
  if (at === undefined) {
    const cause = corpus.skipped.find((each) => each.key === key)?.cause
    return { supervision: skipped(cause ?? { kind: 'notInCorpus' }), words: [] }
  }
  const { pages, alignments, vocabulary, labelStreams } = corpus.index
  const pinned =
    pins.length > 0 && alignments.length > 0
      ? pinnedRecord(getRecord(pages, alignments[0][at]), pins, clock, {
          vocabulary,
          classNames: labelStreams[0].classNames,
        })
      : undefined
  const loader = pinned instanceof Int32Array ? corpus.loader.relabelled(pinned) : corpus.loader
  const loaded = loader.load(at)
  if ('reason' in loaded) return { supervision: loaded, words: [] }
  const { words, segments } = loader.describe(loaded)
  return { supervision: pinned && 'reason' in pinned ? pinned : loader.supervise(loaded), words, segments }
}

function segmentsOf({ phones, words }: Alignment): NonNullable<Targets['segments']> {
  const spoken: NamedSegment[] = []
  phones.forEach(({ word, start, end }, index) => {
    const firstFrame =
      (word >= 0 && phones[index - 1]?.word === word ? spoken.pop()?.firstFrame : undefined) ?? start
    spoken.push({ name: words[word] ?? pauseWord, firstFrame, frames: end - firstFrame })
  })
  return {
    words: spoken,
    phones: phones.map(({ unit, start, end }) => ({ name: unit, firstFrame: start, frames: end - start })),
  }
}

export interface Realignment {
  readonly speller: Speller
  /** Log-likelihoods, a row for each frame of `clock`. */
  readonly scores: FloatMatrix
  readonly clock: FrameClock
  readonly words: readonly string[]
  readonly pins: readonly AnyPin[]
}

/** For a job that makes its own alignments: `stored`, with the reference that these words and pins give. */
export function realignedTargets(
  stored: Targets,
  { hmm }: Corpus,
  { speller, scores, clock, words, pins }: Realignment,
): Targets {
  const transcript = transcriptGraph(speller, words)
  if (transcript.status === 'skipped') return { supervision: transcript, words }
  const [alignment] = align([{ transcript, scores, pins: framePinsOf(pins, clock) }], 1)
  if (alignment.status === 'skipped') return { supervision: alignment, words }
  const segments = segmentsOf(alignment)
  if ('reason' in stored.supervision || hmm?.convention !== 'cntk') return { ...stored, words, segments }
  const referencePhones = referencePhonesOf(segments.phones, hmm)
  const referenceUnits = spreadOverFrames(
    segments.phones.map((_, phone) => referencePhones[3 * phone]),
    segments.phones.map(({ firstFrame }) => firstFrame),
    scores.rows,
  )
  return {
    supervision: { ...stored.supervision, reference: alignment.classes, referencePhones, referenceUnits },
    words,
    segments,
  }
}
