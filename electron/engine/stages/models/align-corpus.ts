import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import { transcriptGraph } from '../../automata/transcript-graph.ts'
import { align, type Alignment } from '../../recognition/alignment/align.ts'
import type { FrameClock } from '../../schema/frame-clock.ts'
import { skipped } from '../../schema/outcome.ts'
import { type ModelUse, type UseReport, withModelAtWork } from './model-use.ts'

export interface AlignedRecording {
  readonly key: string
  readonly seconds: number
  readonly alignment: Alignment
  readonly clock: FrameClock
  readonly classNames: readonly string[]
  readonly blank?: number
}

/** Aligns a corpus to its transcripts. A run's HMM stages are preferred, since CTC's spikes have no true durations. */
export function alignCorpus(
  use: ModelUse,
  onAligned: (recording: AlignedRecording) => void,
): Promise<UseReport> {
  return withModelAtWork({ ...use, prefersHmms: true }, async ({ recognizer, threads, batches, report }) => {
    const { acoustic } = recognizer.model
    const { classNames, clock } = acoustic
    const { blank } = recognizer.speller
    const priorScale = blank === undefined ? 1 : recognizer.defaultWeights.priorScale
    const unaligned: SkippedUtterance[] = []
    for await (const batch of batches) {
      const requests = batch.flatMap((heard) => {
        const { source } = heard
        const transcript = source.words
          ? transcriptGraph(recognizer.speller, source.words)
          : skipped({ kind: 'noTranscript' })
        if (transcript.status === 'built')
          return { source, transcript, scores: acoustic.scoresOf(heard, priorScale) }
        unaligned.push({ key: source.sourceKey, reason: transcript.reason })
        return []
      })
      align(requests, threads).forEach((alignment, index) => {
        const { sourceKey: key, start, end } = requests[index].source
        if (alignment.status === 'skipped') unaligned.push({ key, reason: alignment.reason })
        else onAligned({ key, seconds: end - start, alignment, clock, classNames, blank })
      })
    }
    const heard = report()
    return { ...heard, skipped: [...heard.skipped, ...unaligned] }
  })
}
