import { transcriptGraph } from '../../automata/transcript-graph.ts'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import type { MlfTranscript } from '../../formats/htk/mlf.ts'
import { align, mlfSegmentsOf } from '../../recognition/alignment/align.ts'
import { skipped } from '../../schema/outcome.ts'
import { readWordsAsTyped } from '../../text/transcript.ts'
import { type ModelUse, type UseReport, withModelAtWork } from '../models/model-use.ts'

/** A class for every frame of each utterance, to train on. Transcripts are taken to be exact. */
export function alignStates(use: ModelUse): Promise<UseReport & { entries: MlfTranscript[] }> {
  return withModelAtWork({ ...use, prefersHmms: true }, async ({ recognizer, threads, batches, report }) => {
    const { speller, lexicon, model } = recognizer
    const { acoustic } = model
    const { subsampling } = acoustic.clock
    const priorScale = speller.blank === undefined ? 1 : recognizer.defaultWeights.priorScale
    const entries: MlfTranscript[] = []
    const unaligned: SkippedUtterance[] = []
    for await (const batch of batches) {
      const requests = batch.flatMap((heard) => {
        const { sourceKey: key, words } = heard.source
        const transcript = words
          ? transcriptGraph(speller, readWordsAsTyped(words, lexicon))
          : skipped({ kind: 'noTranscript' })
        if (transcript.status === 'built')
          return { key, transcript, scores: acoustic.scoresOf(heard, priorScale) }
        unaligned.push({ key, reason: transcript.reason })
        return []
      })
      for (const [index, alignment] of align(requests, threads).entries()) {
        const { key } = requests[index]
        if (alignment.status === 'skipped') {
          unaligned.push({ key, reason: alignment.reason })
          continue
        }
        const segments = mlfSegmentsOf(alignment, acoustic.classNames).map((segment) => ({
          ...segment,
          start: segment.start * subsampling,
          end: segment.end * subsampling,
        }))
        entries.push({ key, timed: true, segments })
      }
    }
    const heard = report()
    return { ...heard, skipped: [...heard.skipped, ...unaligned], entries }
  })
}
