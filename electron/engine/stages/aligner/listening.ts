// A corpus on its way through a model, as sounds whose scores are computed a stretch at a time.
import type { AcousticModel } from '../../acoustic/acoustic-model.ts'
import { NetworkModel } from '../../acoustic/network-model.ts'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import type { CorpusListing, SpokenUtterance } from '../../corpus/layouts/layout.ts'
import type { PreparedUtterance } from '../../corpus/prepared/feature-index.ts'
import { frameLengthMs } from '../../features/mel.ts'
import { readHtkFeatures } from '../../formats/htk/features.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import type { Sound } from '../../recognition/alignment/loose/long-sound.ts'
import { type FrameClock, framesIn, startingAt } from '../../schema/frame-clock.ts'

export interface HeardUtterance {
  readonly source: SpokenUtterance & { readonly start: number; readonly end: number }
  readonly sound: Sound
}

export interface Listening {
  /** In the corpus's order. */
  readonly utterances: AsyncIterable<HeardUtterance> | Iterable<HeardUtterance>
  /** Complete once `utterances` has been read. */
  readonly skipped: readonly SkippedUtterance[]
  readonly notes: readonly string[]
}

export interface ListeningRequest {
  /** A corpus in any layout. */
  readonly data: string
  /** Its utterances, if not all are wanted as they stand. */
  readonly listing?: CorpusListing
  readonly priorScale: number
  readonly threads: number
  /** Gets the share of the features that is done. */
  readonly onProgress?: (share: number) => void
}

/** What a network hears on each side of a stretch. */
const contextSeconds = 1

/** A frame of our features stands for the time around its window's middle, which is later than the window's start. */
export function alignmentClockOf(acoustic: AcousticModel): FrameClock {
  const { clock } = acoustic
  return acoustic instanceof NetworkModel
    ? startingAt(clock, (frameLengthMs / 1000 - clock.shiftSeconds) / 2)
    : clock
}

function rowsOf({ cols, data }: FloatMatrix, first: number, end: number): FloatMatrix {
  return { rows: end - first, cols, data: data.subarray(first * cols, end * cols) }
}

function soundInArchive(
  model: NetworkModel,
  archive: string,
  utterance: PreparedUtterance,
  priorScale: number,
): Sound {
  const { key, firstFrame, frames } = utterance
  const perRow = model.clock.subsampling
  const step = model.outputClock.subsampling
  const margin = framesIn(model.outputClock, contextSeconds)
  return {
    frames: Math.ceil(frames / perRow),
    scoresOf(first, end) {
      // The network starts on one of its own steps, so that its outputs fall where they would for the whole.
      const from = Math.max(0, Math.floor((first * perRow) / step) - margin) * step
      const to = Math.min(frames, end * perRow + margin * step)
      const features = readHtkFeatures(archive, { first: firstFrame + from, last: firstFrame + to - 1 })
      const scores = model.scoresOf(model.hearFrames(key, features), priorScale)
      return rowsOf(scores, first - from / perRow, end - from / perRow)
    },
  }
}

const sourceOf = (utterance: PreparedUtterance): HeardUtterance['source'] => ({
  ...utterance,
  key: utterance.sourceKey,
})

export async function listenTo(acoustic: AcousticModel, request: ListeningRequest): Promise<Listening> {
  const { data, listing, priorScale, threads, onProgress } = request
  if (acoustic instanceof NetworkModel) {
    const { archive, utterances, skipped, notes } = await acoustic.prepare(data, onProgress, {
      listing,
      threads,
    })
    return {
      utterances: utterances.map((utterance) => ({
        source: sourceOf(utterance),
        sound: soundInArchive(acoustic, archive, utterance, priorScale),
      })),
      skipped,
      notes,
    }
  }
  // Such a model has few classes and long frames, so that even an hour's scores are small.
  const hearing = await acoustic.hearCorpus(data, undefined, listing)
  async function* utterances(): AsyncGenerator<HeardUtterance, void> {
    for await (const batch of hearing.batches) {
      for (const heard of batch) {
        const scores = acoustic.scoresOf(heard, priorScale)
        const sound: Sound = { frames: scores.rows, scoresOf: (first, end) => rowsOf(scores, first, end) }
        yield { source: sourceOf(heard.source), sound }
      }
    }
  }
  return { utterances: utterances(), skipped: hearing.skipped, notes: hearing.notes }
}
