// What a job must make from recordings before a stage can train.
import path from 'node:path'
import { prepareFeatures } from '../../features/prepare.ts'
import type { PreparedFeatures } from '../../features/feature-index.ts'
import type { SkippedUtterance } from '../../reader/corpus-types.ts'
import type { CorpusConfig } from '../../schema/corpus.ts'
import type { StageSetup } from '../../schema/stage-setup.ts'
import type { Network } from '../../training/network.ts'
import { beginActivity, type Session } from '../../training/session.ts'

/** Plain data: it is made by the process that writes the run, and sent to any others. */
export interface PreparedStage {
  /** What the reader is to read. */
  readonly corpus: CorpusConfig
  readonly preparedFeatures?: string
  readonly leftOut: readonly SkippedUtterance[]
}

/** Gives the error rate, in percent, of the weights as they are now. `priors` are probabilities. */
export type ErrorRateMeter = (network: Network, priors: Float64Array) => Promise<number>

/** Called before each stage trains or resumes. Work that is already in the run folder is not done again. */
export function prepareStage(session: Session, _stageIndex: number): PreparedStage {
  const { job, folder, sink } = session
  const { train, dev } = job.corpus
  if (!train) return { corpus: job.corpus, leftOut: [] }
  const prepare = (set: string, data: string, speeds: number[]): PreparedFeatures => {
    const onProgress = beginActivity(session, 'Computing features')
    const prepared = prepareFeatures({
      data,
      config: { ...job.features, speeds },
      out: path.join(folder, 'features', set),
      onProgress,
    })
    for (const note of prepared.notes) sink.note(note)
    return prepared
  }
  const training = prepare('train', train, job.features.speeds)
  const heldOut = dev ? prepare('dev', dev, [1]) : undefined
  return {
    corpus: {
      ...job.corpus,
      features: training.features,
      transcripts: training.transcripts,
      devFeatures: heldOut?.features,
      devTranscripts: heldOut?.transcripts,
    },
    preparedFeatures: path.dirname(training.index),
    leftOut: training.skipped,
  }
}

/** Undefined if the stage has no held-out data to decode. Only the process that writes the run calls this. */
export function errorRateMeterOf(
  _session: Session,
  _stageIndex: number,
  _setup: StageSetup,
): ErrorRateMeter | undefined {
  return undefined
}
