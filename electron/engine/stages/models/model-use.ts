// What decoding and aligning a corpus share: a model, its recogniser, and the corpus on its way through the model.
import type { HeardRecording } from '../../acoustic/acoustic-model.ts'
import type { DeviceOptions } from '../../backend/device.ts'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import { Recognizer, type RecognizerOptions } from '../../recognition/recognizer.ts'
import { type ModelOptions, withModel } from './open-model.ts'

export interface ModelUse extends DeviceOptions, ModelOptions, Omit<RecognizerOptions, 'threads'> {
  /** As `openModel` takes it. */
  readonly model: string
  /** A corpus in any layout. */
  readonly data: string
  readonly onProgress?: (share: number) => void
}

export interface UseReport {
  /** The run's stage, or the name of the model's file. */
  readonly stage: string
  readonly skipped: readonly SkippedUtterance[]
  readonly notes: readonly string[]
}

export interface ModelAtWork {
  readonly recognizer: Recognizer
  readonly threads: number
  readonly batches: AsyncIterable<HeardRecording[]>
  /** Call it once `batches` has been read. */
  readonly report: () => UseReport
}

export function withModelAtWork<Result>(
  use: ModelUse,
  work: (atWork: ModelAtWork) => Promise<Result>,
): Promise<Result> {
  return withModel(use.model, use, async (model, { threads, notes }) => {
    const recognizer = new Recognizer(model, { ...use, threads })
    const hearing = await model.acoustic.hearCorpus(use.data, use.onProgress)
    const report = (): UseReport => ({
      stage: model.name,
      skipped: hearing.skipped,
      notes: [...notes, ...(model.notes ?? []), ...hearing.notes],
    })
    return work({ recognizer, threads, batches: hearing.batches, report })
  })
}
