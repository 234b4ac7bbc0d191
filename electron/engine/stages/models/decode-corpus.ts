import { withFixedWeights } from '../../recognition/decoding/tuning.ts'
import { errorRate } from '../../recognition/error-rate.ts'
import type { DecodingWeights, ErrorRate, UtteranceErrors } from '../../schema/job/search.ts'
import { type ModelUse, type UseReport, withModelAtWork } from './model-use.ts'

export interface Recognition extends UseReport {
  readonly weights: DecodingWeights
  readonly mergesHomophones: boolean
  readonly hypotheses: ReadonlyMap<string, string>
  /** Those that have a transcript. */
  readonly utterances: readonly UtteranceErrors[]
  readonly errorRate?: ErrorRate
}

/** Recognises a corpus, with the weights that were tuned for the model unless `use` gives others. */
export function decodeCorpus(use: ModelUse & Partial<DecodingWeights>): Promise<Recognition> {
  return withModelAtWork(use, async ({ recognizer, batches, report }) => {
    const weights = withFixedWeights(recognizer.model.tunedWeights ?? recognizer.defaultWeights, use)
    const hypotheses = new Map<string, string>()
    const utterances: UtteranceErrors[] = []
    for await (const batch of batches) {
      recognizer.recognize(batch, weights).forEach((hypothesis, index) => {
        const { sourceKey, words } = batch[index].source
        hypotheses.set(sourceKey, hypothesis.join(' '))
        if (words) utterances.push(recognizer.errorsOf(sourceKey, words, hypothesis))
      })
    }
    return {
      ...report(),
      weights,
      mergesHomophones: recognizer.mergesHomophones,
      hypotheses,
      utterances,
      errorRate: utterances.length > 0 ? errorRate(utterances) : undefined,
    }
  })
}
