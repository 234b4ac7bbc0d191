import path from 'node:path'
import { withoutAugmentation } from '../../schema/job/features.ts'
import type { Job } from '../../schema/job/job.ts'
import type { SetName } from '../../schema/utterance-id.ts'
import { type PreparedFeatures, readPreparedFeatures } from './feature-index.ts'
import { type FeatureRequest, prepareFeatures } from './prepare.ts'

export interface SetOptions {
  /** The run that is to hold the features. Without it they are only in the cache. */
  readonly folder?: string
  /** Take the run's features as they are, whatever has become of the recordings: alignments and checkpoints rest on them. */
  readonly keep?: boolean
  readonly threads?: number
  readonly onProgress?: (set: SetName, share: number) => void
}

/** The features of the recordings that a job names. What is held out is kept out of the training set. */
export async function prepareSets(
  { corpus, features }: Pick<Job, 'corpus' | 'features'>,
  { folder, keep, threads, onProgress }: SetOptions = {},
): Promise<Partial<Record<SetName, PreparedFeatures>>> {
  const prepare = async (
    set: SetName,
    request: Pick<FeatureRequest, 'config' | 'heldOut'>,
  ): Promise<PreparedFeatures | undefined> => {
    const data = corpus[set]
    if (!data) return undefined
    const out = folder && path.join(folder, 'features', set)
    const kept = keep && out ? readPreparedFeatures(out) : undefined
    return (
      kept ??
      prepareFeatures({
        ...request,
        data,
        set,
        out,
        threads,
        onProgress: (share) => onProgress?.(set, share),
      })
    )
  }
  const dev = await prepare('dev', { config: withoutAugmentation(features) })
  const train = await prepare('train', {
    config: features,
    heldOut: corpus.allowOverlap ? [] : dev?.utterances,
  })
  return { train, dev }
}
