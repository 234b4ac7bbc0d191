import { withFixedWeights } from '../../recognition/decoding/tuning.ts'
import { errorRate, notesOnFailures } from '../../recognition/error-rate.ts'
import type { DecodingWeights, ErrorRate, UtteranceErrors } from '../../schema/job/search.ts'
import { type ModelUse, type UseReport, withModelAtWork } from './model-use.ts'

export interface Recognition extends UseReport {
  readonly weights: DecodingWeights
  readonly mergesHomophones: boolean
  readonly hypotheses: ReadonlyMap<string, string>
  /** The keys of those whose search reached no end. Their hypotheses are only beginnings. */
  readonly unfinished: readonly string[]
  /** Those that have a transcript, whether or not they could be read. */
  readonly utterances: readonly UtteranceErrors[]
  readonly errorRate?: ErrorRate
}

/** Recognises a corpus, with the weights that were tuned for the model unless `use` gives others. */
export function decodeCorpus(use: ModelUse & Partial<DecodingWeights>): Promise<Recognition> {
  return withModelAtWork(use, async ({ recognizer, batches, report }) => {
    const weights = withFixedWeights(recognizer.model.tunedWeights ?? recognizer.defaultWeights, use)
    const hypotheses = new Map<string, string>()
    const utterances: UtteranceErrors[] = []
    const unfinished: string[] = []
    for await (const batch of batches) {
      recognizer.recognize(batch, weights).forEach((hypothesis, index) => {
        const { sourceKey, words } = batch[index].source
        hypotheses.set(sourceKey, hypothesis.words.join(' '))
        if (!hypothesis.isWhole) unfinished.push(sourceKey)
        if (words) utterances.push(recognizer.errorsOf(sourceKey, words, hypothesis))
      })
    }
    const { notes, ...rest } = report()
    utterances.push(...recognizer.errorsOfUnread(rest.skipped))
    return {
      ...rest,
      notes: [...notes, ...recognizer.notesOnWords(), ...notesOnFailures(utterances, unfinished)],
      unfinished,
      weights,
      mergesHomophones: recognizer.mergesHomophones,
      hypotheses,
      utterances,
      errorRate: utterances.length > 0 ? errorRate(utterances) : undefined,
    }
  })
}
